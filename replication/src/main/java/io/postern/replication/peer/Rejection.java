package io.postern.replication.peer;

import io.netty.handler.codec.DecoderException;

/** Why the other end of a connection is refused, as a clause that begins with "it" or "its". */
final class Rejection extends DecoderException {
  private static final long serialVersionUID = 1;

  Rejection(String cause) {
    super(cause);
  }
}
