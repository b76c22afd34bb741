package io.postern.ra;

/** Servers tell connection definitions apart by class. This one is TopicConnectionFactory's. */
public final class ManagedTopicConnectionFactory extends PosternManagedConnectionFactory {
  private static final long serialVersionUID = 1;

  /** The server makes it by reflection. */
  public ManagedTopicConnectionFactory() {}
}
