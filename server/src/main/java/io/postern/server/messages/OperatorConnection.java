package io.postern.server.messages;

import io.postern.jms.client.ClientConnection;
import io.postern.jms.client.ClientSession;
import io.postern.jms.client.protocol.AckMode;
import io.postern.jms.client.protocol.ConnectionSettings;
import io.postern.manager.definition.Attribute;
import io.postern.transport.Reason;
import io.postern.transport.Refusal;
import io.postern.transport.frame.ConnectionFrame.Administer;
import io.postern.transport.frame.ConnectionFrame.InquireDisposal;
import io.postern.transport.frame.ConnectionFrame.InquireStatus;
import io.postern.transport.frame.FrameType;
import io.postern.transport.frame.ManagerFrame.DisposalQueues;
import io.postern.transport.frame.ManagerFrame.StatusTable;
import io.postern.transport.frame.ManagerFrame.Transcript;
import io.postern.transport.message.Address;
import io.postern.transport.net.Url;
import java.util.Map;

/**
 * An operator's calls on the provider's client, below JMS: messages stay as they are encoded, so
 * nothing is deserialised. Every failure is a {@link Refusal}.
 */
public record OperatorConnection(ClientConnection client) implements AutoCloseable {
  /** What a script printed, apart from its last line, which has the counts. */
  public record ScriptOutput(String body, String counts, int failures) {}

  /** Connects and logs in. A {@code vm://} URL reaches a queue manager in this JVM. */
  public static OperatorConnection open(Url url, String user, String password, String application) {
    Map<String, String> options =
        Map.of("user", user, "password", password, "application", application, "reconnectMs", "0");
    ClientConnection client =
        ClientConnection.connect(ConnectionSettings.of(url.withOptions(), options));
    client.stopReconnecting(); // The command reports a lost connection, so the client need not.
    return new OperatorConnection(client);
  }

  public String manager() {
    return client.welcome().manager();
  }

  public ScriptOutput run(String script) {
    Transcript transcript = (Transcript) client.call(request -> new Administer(request, script));
    String text = transcript.text();
    int lastLine = text.lastIndexOf('\n', text.length() - 2) + 1;
    return new ScriptOutput(
        text.substring(0, lastLine), text.substring(lastLine), transcript.failures());
  }

  /** A table of status. The subject is what would follow DISPLAY. */
  public StatusTable status(String subject) {
    return (StatusTable) client.call(request -> new InquireStatus(request, subject));
  }

  /** The queue that the queue manager's DEADQ names. */
  public Address deadLetterQueue() {
    String anyQueue = Attribute.DEADQ.defaultValue();
    DisposalQueues queues =
        (DisposalQueues) client.call(request -> new InquireDisposal(request, anyQueue));
    if (queues.deadLetterQueue().isEmpty()) {
      throw Reason.UNKNOWN_OBJECT_NAME.because(manager() + " has no DEADQ. Name a queue");
    }
    return Address.queue(queues.deadLetterQueue());
  }

  public ClientSession openSession() {
    return client.openSession(AckMode.TRANSACTED);
  }

  /** The operations on messages. */
  public MessageOperations messages() {
    if (!client.welcome().supports(FrameType.LIST_MESSAGES)) {
      throw Reason.PROTOCOL_ERROR.because(
          manager() + " runs an older release. Use the commands that came with it");
    }
    return new MessageOperations(client);
  }

  /** Throws a consumer's refusal, unless it is of a message that does not fit in the heap. */
  public static void requireTooLong(Refusal refusal) {
    if (refusal.reason() != Reason.MSG_TOO_BIG_FOR_CHANNEL) {
      throw refusal;
    }
  }

  /** The error for messages that did not fit in the heap, and so stay on their queue. */
  public static Refusal tooLong(String what) {
    return Reason.MSG_TOO_BIG_FOR_CHANNEL.because(
        "%s did not fit in this command's heap of %s MB, and stayed on the queue. Raise -Xmx in POSTERN_OPTS"
            .formatted(what, Runtime.getRuntime().maxMemory() >> 20));
  }

  /** A rollback would count as a backout of each message that a failed command had fetched. */
  @Override
  public void close() {
    client.abort();
  }
}
