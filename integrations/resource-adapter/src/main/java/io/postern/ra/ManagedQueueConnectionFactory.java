package io.postern.ra;

/** Servers tell connection definitions apart by class. This one is QueueConnectionFactory's. */
public final class ManagedQueueConnectionFactory extends PosternManagedConnectionFactory {
  private static final long serialVersionUID = 1;

  /** The server makes it by reflection. */
  public ManagedQueueConnectionFactory() {}
}
