package io.postern.amqp;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.postern.transport.net.TlsSession;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.apache.qpid.protonj2.buffer.ProtonBuffer;
import org.apache.qpid.protonj2.engine.exceptions.ProtocolViolationException;
import org.apache.qpid.protonj2.engine.sasl.SaslOutcome;
import org.apache.qpid.protonj2.engine.sasl.SaslServerContext;
import org.apache.qpid.protonj2.engine.sasl.SaslServerListener;
import org.apache.qpid.protonj2.types.Symbol;
import org.apache.qpid.protonj2.types.transport.AMQPHeader;
import org.jspecify.annotations.Nullable;

/** Gets a user and a password out of SASL. The core judges them, and any certificate. */
final class SaslExchange implements SaslServerListener {
  private static final String EXTERNAL = "EXTERNAL";
  private static final String PLAIN = "PLAIN";
  private static final String ANONYMOUS = "ANONYMOUS";

  private final SaslServerContext context;
  private final List<String> mechanisms;
  private final BiConsumer<String, String> logIn;
  private final Consumer<String> malformed;

  /**
   * Serves an engine that has not started.
   *
   * @param malformed is told why the exchange gave no credentials
   */
  SaslExchange(
      SaslServerContext context,
      @Nullable TlsSession tls,
      BiConsumer<String, String> logIn,
      Consumer<String> malformed) {
    this.context = context;
    this.logIn = logIn;
    this.malformed = malformed;
    mechanisms =
        tls != null && tls.hasCertificate()
            ? List.of(EXTERNAL, PLAIN, ANONYMOUS)
            : List.of(PLAIN, ANONYMOUS);
    context.setListener(this);
  }

  @Override
  public void handleSaslHeader(SaslServerContext server, AMQPHeader header) {
    server.sendMechanisms(mechanisms.toArray(String[]::new));
  }

  @Override
  public void handleSaslInit(
      SaslServerContext server, Symbol mechanism, @Nullable ProtonBuffer response) {
    String chosen = String.valueOf(mechanism);
    if (!mechanisms.contains(chosen)) {
      malformed.accept("A client chose a SASL mechanism other than " + mechanisms);
    } else if (chosen.equals(PLAIN)) {
      logInPlain(response);
    } else if (chosen.equals(EXTERNAL)) {
      // RFC 4422, appendix A: the identity to act as, or nothing for the certificate's own.
      logIn.accept(new String(Buffers.toArray(response), UTF_8), "");
    } else {
      logIn.accept("", "");
    }
  }

  /** RFC 4616: an identity to act as, a user and a password, with a zero byte between them. */
  private void logInPlain(@Nullable ProtonBuffer response) {
    String[] parts = new String(Buffers.toArray(response), UTF_8).split("\0", -1);
    if (parts.length != 3) {
      malformed.accept("A client's first response in SASL PLAIN had no user and password");
    } else if (!parts[0].isEmpty() && !parts[0].equals(parts[1])) {
      malformed.accept("A client asked in SASL PLAIN to act as another user");
    } else {
      logIn.accept(parts[1], parts[2]);
    }
  }

  @Override
  public void handleSaslResponse(SaslServerContext server, ProtonBuffer response) {
    throw new ProtocolViolationException("A SASL response came with no challenge");
  }

  void finish(boolean authenticated) {
    context.sendOutcome(authenticated ? SaslOutcome.SASL_OK : SaslOutcome.SASL_AUTH, null);
  }
}
