package io.postern.ra;

import io.postern.jms.PosternTopic;

/** A topic whose name is the property that {@code @JMSDestinationDefinition} sets. */
public final class AdministeredTopic extends PosternTopic {
  private static final long serialVersionUID = 1;

  /** The server makes it by reflection. */
  public AdministeredTopic() {}

  public String getDestinationName() {
    return getName();
  }

  public void setDestinationName(String name) {
    setName(name);
  }
}
