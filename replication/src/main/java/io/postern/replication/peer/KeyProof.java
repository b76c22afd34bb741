package io.postern.replication.peer;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.handler.ssl.SslHandler;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.security.SecureRandom;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;

/**
 * Each end proves that it has the key, by signing its role, both challenges and the certificate.
 * The dialer goes first, so a stranger who connects gets nothing to test guesses against. The
 * channel's loop owns it.
 */
final class KeyProof extends SimpleChannelInboundHandler<ByteBuf> {
  /** It changes only if old replicas cannot cope. New fields and frame types are skipped. */
  private static final int VERSION = 1;

  private static final int RANDOM_BYTES = 32;
  private static final SecureRandom RANDOM = new SecureRandom();
  private static final String WRONG_KEY = "its replica key is not the same as this replica's";

  private final Channel channel;
  private final boolean dialed;
  private final ReplicaKey key;
  private final Runnable proven;
  private final byte[] ownChallenge;
  private byte @Nullable [] otherChallenge;

  KeyProof(Channel channel, boolean dialed, ReplicaKey key, Runnable proven) {
    this.channel = channel;
    this.dialed = dialed;
    this.key = key;
    this.proven = proven;
    byte[] random = new byte[RANDOM_BYTES];
    RANDOM.nextBytes(random);
    ownChallenge =
        ByteBuffer.allocate(Integer.BYTES + RANDOM_BYTES).putInt(VERSION).put(random).array();
  }

  void challenge() {
    send(Frames.CHALLENGE, ownChallenge);
  }

  @Override
  protected void channelRead0(ChannelHandlerContext context, ByteBuf frame)
      throws GeneralSecurityException, SSLException {
    if (!channel.isActive()) {
      return;
    }
    byte type = frame.readByte();
    byte[] body = ByteBufUtil.getBytes(frame);
    if (otherChallenge == null && type == Frames.CHALLENGE && body.length >= ownChallenge.length) {
      if (frame.readInt() != VERSION) {
        throw new Rejection("its release speaks another version of the replicas' protocol");
      }
      otherChallenge = body;
      if (dialed) {
        send(Frames.PROOF, proofOf(true, body));
      }
    } else if (otherChallenge != null && type == Frames.PROOF) {
      check(body, otherChallenge);
      context.pipeline().remove(this);
      proven.run();
    } else {
      throw new Rejection(
          type == Frames.WRONG_KEY ? WRONG_KEY : "it did not prove that it has the key");
    }
  }

  private void check(byte[] proof, byte[] challenge) throws GeneralSecurityException, SSLException {
    if (!MessageDigest.isEqual(proof, proofOf(!dialed, challenge))) {
      send(Frames.WRONG_KEY, new byte[0]);
      throw new Rejection(WRONG_KEY);
    }
    if (!dialed) {
      send(Frames.PROOF, proofOf(false, challenge));
    }
  }

  private byte[] proofOf(boolean dialer, byte[] other)
      throws GeneralSecurityException, SSLException {
    SslHandler tls = channel.pipeline().get(SslHandler.class);
    return key.sign(
        (dialer ? "dialer" : "acceptor").getBytes(StandardCharsets.US_ASCII),
        dialed ? ownChallenge : other,
        dialed ? other : ownChallenge,
        tls == null ? new byte[0] : PeerTls.certificate(tls));
  }

  private void send(byte type, byte[] body) {
    channel.writeAndFlush(
        Frames.frame(channel.alloc(), type, body.length, out -> out.writeBytes(body)));
  }
}
