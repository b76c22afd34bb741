package io.postern.ra;

import jakarta.resource.spi.ConnectionRequestInfo;
import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/** The credentials that an application gave for a connection, if any. */
record ConnectionRequest(@Nullable String user, @Nullable String password)
    implements ConnectionRequestInfo, Serializable {
  @Override
  public String toString() {
    return "ConnectionRequest[" + user + "]";
  }
}
