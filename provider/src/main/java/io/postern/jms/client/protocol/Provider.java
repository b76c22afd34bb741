package io.postern.jms.client.protocol;

import io.postern.transport.Refusal;
import io.postern.transport.frame.ManagerFrame;
import io.postern.transport.frame.ManagerFrame.Welcome;
import io.postern.transport.net.Transport;

/**
 * What a driver feeds: a transport's events, and the commands that need a transport. {@link
 * ProtocolConnection} ends with its transport; the reconnection layer wraps it and does not.
 */
public interface Provider {
  /**
   * A transport whose login has been accepted.
   *
   * @param askedNs when the greeting was sent, which bounds the error of the welcome's clock
   */
  record LoggedIn(Transport transport, Welcome welcome, long askedNs) {}

  void connected(LoggedIn login);

  void received(ManagerFrame frame);

  /** The transport was lost, or an attempt to replace it has failed. */
  void disconnected(Refusal why);

  Request submit(ClientCommand command);

  /** Fails a submitted command now or later, instead of letting it wait for a transport. */
  default void cancel(Request request) {}
}
