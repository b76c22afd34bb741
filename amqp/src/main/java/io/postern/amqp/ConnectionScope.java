package io.postern.amqp;

import io.postern.amqp.message.MessageDecoder;
import io.postern.transport.net.AdaptedSocket;

/**
 * What the sessions and links of one open connection share.
 *
 * @param qpidJms whether the client is Qpid JMS, which settles all that its application has seen
 */
record ConnectionScope(
    AdaptedSocket socket,
    AmqpEngine engine,
    CoreClient core,
    EndpointMemory memory,
    ClientId clientId,
    Transactions transactions,
    MessageDecoder decoder,
    boolean qpidJms) {}
