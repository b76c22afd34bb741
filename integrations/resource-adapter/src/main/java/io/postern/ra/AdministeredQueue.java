package io.postern.ra;

import io.postern.jms.PosternQueue;

/** A queue whose name is the property that {@code @JMSDestinationDefinition} sets. */
public final class AdministeredQueue extends PosternQueue {
  private static final long serialVersionUID = 1;

  /** The server makes it by reflection. */
  public AdministeredQueue() {}

  public String getDestinationName() {
    return getName();
  }

  public void setDestinationName(String name) {
    setName(name);
  }
}
