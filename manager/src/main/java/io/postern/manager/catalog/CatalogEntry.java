package io.postern.manager.catalog;

import io.netty.buffer.ByteBuf;
import io.postern.manager.definition.Attribute;
import io.postern.manager.definition.Definition;
import io.postern.manager.definition.ObjectType;
import io.postern.transport.Fields;
import java.util.Map;

/**
 * A definition as the journal keeps it, with types and attributes by name.
 *
 * @param queueId for a local queue, the id in its messages' records
 */
public record CatalogEntry(Definition definition, int queueId) {
  public static final String REGISTER = "objects";

  public static void write(ByteBuf out, CatalogEntry entry) {
    Fields.writeText(out, entry.definition.type().name());
    Fields.writeText(out, entry.definition.name());
    out.writeInt(entry.queueId);
    for (Attribute<?> attribute : entry.definition.values().keySet()) {
      Fields.writeText(out, attribute.name());
      Fields.writeText(out, entry.definition.text(attribute));
    }
  }

  public static CatalogEntry read(ByteBuf in) {
    ObjectType type = ObjectType.valueOf(Fields.readText(in));
    String name = Fields.readText(in);
    int queueId = in.readInt();
    Definition definition = new Definition(type, name, Map.of());
    while (in.isReadable()) {
      String keyword = Fields.readText(in);
      Attribute<?> attribute = Attribute.named(keyword);
      if (attribute == null) {
        throw new IllegalArgumentException(
            definition.label() + " has the unknown attribute " + keyword);
      }
      definition = definition.withStored(attribute, Fields.readText(in));
    }
    return new CatalogEntry(definition, queueId);
  }
}
