package io.postern.transport.net;

import io.netty.channel.Channel;
import java.util.function.Consumer;

/**
 * Another protocol that shares a queue manager's port.
 *
 * @param firstByte begins its connections, and neither a frame nor a TLS handshake
 * @param handler takes a channel with an empty pipeline, on its loop. No byte has been consumed.
 */
public record PortProtocol(byte firstByte, Consumer<Channel> handler) {}
