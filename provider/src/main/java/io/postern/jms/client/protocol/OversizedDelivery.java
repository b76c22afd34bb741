package io.postern.jms.client.protocol;

import io.postern.transport.Reason;
import io.postern.transport.Refusal;
import io.postern.transport.frame.AckPosition;
import io.postern.transport.message.Address;

/** A delivery that came without its message, which does not fit in the heap. */
record OversizedDelivery(AckPosition position, int messageBytes) {
  Refusal refusal(Address source, String outcome) {
    return Reason.MSG_TOO_BIG_FOR_CHANNEL.because(
        "A message of %s bytes on %s does not fit in this JVM's heap of %s MB, so it was %s. Raise -Xmx"
            .formatted(messageBytes, source, Runtime.getRuntime().maxMemory() >> 20, outcome));
  }
}
