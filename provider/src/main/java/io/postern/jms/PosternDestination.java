package io.postern.jms;

import io.postern.jms.destination.DestinationName;
import jakarta.jms.Destination;
import jakarta.jms.Topic;
import java.io.Serializable;
import java.util.Map;
import javax.naming.Reference;
import javax.naming.Referenceable;
import org.jspecify.annotations.Nullable;

/** A queue or a topic. Two are equal if they name the same place, whatever their options. */
public abstract class PosternDestination implements Destination, Serializable, Referenceable {
  private static final long serialVersionUID = 1;

  private String name = "";
  private transient @Nullable DestinationName parsed;

  PosternDestination() {}

  PosternDestination(DestinationName parsed) {
    this.parsed = parsed;
    name = parsed.text();
  }

  abstract DestinationName parse(String text);

  /** The name or URI, as it was given. */
  public final String getName() {
    return name;
  }

  /**
   * Sets the name or URI.
   *
   * @throws jakarta.jms.InvalidDestinationRuntimeException if it is malformed
   */
  public final void setName(String name) {
    parsed = parse(name);
    this.name = name;
  }

  /**
   * For the provider, which would otherwise parse the name for each message that it sends.
   *
   * @hidden
   */
  @SuppressWarnings("InvalidBlockTag") // Javadoc allows it here.
  public final DestinationName parsed() {
    DestinationName known = parsed;
    if (known == null) {
      known = parse(name);
      parsed = known;
    }
    return known;
  }

  @Override
  public final Reference getReference() {
    Class<?> type = this instanceof Topic ? PosternTopic.class : PosternQueue.class;
    return References.to(type, Map.of("name", name));
  }

  @Override
  public final boolean equals(@Nullable Object other) {
    return other instanceof PosternDestination that && toString().equals(that.toString());
  }

  @Override
  public final int hashCode() {
    return toString().hashCode();
  }

  /** Its URI, without options. */
  @Override
  public final String toString() {
    return name.isEmpty() ? "" : parsed().address().toString();
  }
}
