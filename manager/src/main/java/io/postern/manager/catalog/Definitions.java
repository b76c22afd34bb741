package io.postern.manager.catalog;

import io.postern.manager.definition.Definition;
import io.postern.manager.definition.ObjectType;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The defined objects, for code that only reads them. */
public interface Definitions {
  /** The queue manager's own definition. */
  Definition manager();

  @Nullable Definition find(ObjectType type, String name);

  /** The objects of exactly one type, by name. */
  List<Definition> all(ObjectType type);

  /** Adds a listener for each object that is defined, changed or deleted. */
  void onChange(Consumer<Definition> listener);
}
