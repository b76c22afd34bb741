package io.postern.jms.client;

import static io.postern.transport.frame.Frame.NO_REQUEST;

import io.postern.transport.Reason;
import io.postern.transport.Refusal;
import io.postern.transport.frame.AckPosition;
import io.postern.transport.frame.DeliveryEvent;
import io.postern.transport.frame.SessionFrame.CloseSession;
import io.postern.transport.frame.SessionFrame.Notice;
import io.postern.transport.frame.SessionFrame.OpenSession;
import io.postern.transport.message.Address;
import java.util.UUID;

/**
 * A delivery whose message the transport did not read, because it does not fit in this JVM's heap.
 */
record SkippedDelivery(AckPosition position, int messageBytes) {
  /**
   * Backs out this delivery alone. A short-lived session adopts it and closes, so that no commit or
   * acknowledgement of the consumer's own session can remove it. Call under the lock.
   *
   * @param release releases the later deliveries, which keeps the queue's order
   */
  void backOut(ClientSession session, Runnable release) {
    ClientConnection client = session.client;
    int adopter = client.nextNumber();
    // A refusal of the new session closes the transport. SEEN makes that count as a backout too.
    client.write(new Notice(session.number, position, DeliveryEvent.SEEN));
    client.write(new OpenSession(adopter, NO_REQUEST, UUID.randomUUID()));
    client.write(new Notice(adopter, position, DeliveryEvent.ADOPTED));
    release.run();
    client.write(new CloseSession(adopter, NO_REQUEST));
  }

  /** The application's error, which says what has become of the message. */
  Refusal refusal(Address source, String outcome) {
    return Reason.MSG_TOO_BIG_FOR_CHANNEL.because(
        "A message of %s bytes on %s does not fit in this JVM's heap of %s MB, so it was %s. Raise -Xmx"
            .formatted(messageBytes, source, Runtime.getRuntime().maxMemory() >> 20, outcome));
  }
}
