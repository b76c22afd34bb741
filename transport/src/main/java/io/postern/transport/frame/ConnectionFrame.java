package io.postern.transport.frame;

import io.postern.transport.message.Address;
import io.postern.transport.message.Envelope;
import java.util.List;
import java.util.UUID;

/** What a client asks of the queue manager on behalf of a whole connection. */
public sealed interface ConnectionFrame extends Frame {
  int request();

  /**
   * The first frame of every transport; the answer is a {@link ManagerFrame.Welcome}.
   *
   * @param request also the latest protocol version that the sender speaks. Version 1 always wrote
   *     1 here, and accepts any number, so every queue manager can read every Hello.
   * @param client identifies the connection across reconnections. An older transport with that id
   *     is closed before the answer is sent.
   * @param user empty if anonymous
   * @param channel a server-connection channel, or empty
   * @param lingerMs how long its temporary destinations outlive a lost transport
   */
  record Hello(
      int request,
      UUID client,
      String user,
      String password,
      String channel,
      String application,
      int heartbeatMs,
      int lingerMs)
      implements ConnectionFrame {
    /** The channel name that a sending queue manager gives. It then opens the real channel. */
    public static final String PARTNER = "*";

    /**
     * The channel name that asks the queue manager to stop. The answer is {@link
     * ManagerFrame.Done}.
     */
    public static final String STOP = "*stop";

    /** The application name of the commands that read or move messages. They create no queue. */
    public static final String MESSAGE_TOOL = "postern-messages";

    /** The negotiated protocol version. */
    public int agreedVersion() {
      return Math.max(1, Math.min(request, VERSION));
    }

    @Override
    public String toString() {
      return "Hello from " + application;
    }
  }

  /** Takes a client id, which no other connection may hold. */
  record ClaimClientId(int request, String clientId) implements ConnectionFrame {}

  /**
   * Asks whether messages can be sent to a destination; the answer is a {@link
   * ManagerFrame.Checked}.
   */
  record Check(int request, Address destination) implements ConnectionFrame {}

  /**
   * Creates a temporary destination under a name of the client's choosing, unless it has it
   * already.
   *
   * @param model the model queue to copy, or empty
   */
  record CreateTemporary(int request, Address destination, String model)
      implements ConnectionFrame {}

  /** Deletes a temporary destination that has no consumer. */
  record DeleteTemporary(int request, Address destination) implements ConnectionFrame {}

  /** Deletes a durable subscription of this client id, or of none. */
  record Unsubscribe(int request, String name) implements ConnectionFrame {}

  /** Runs MQSC; the answer is a {@link ManagerFrame.Transcript}. */
  record Administer(int request, String script) implements ConnectionFrame {
    @Override
    public String toString() {
      return "Administer";
    }
  }

  /** Asks for the XA branches in doubt; the answer is a {@link ManagerFrame.Prepared}. */
  record ListPrepared(int request) implements ConnectionFrame {}

  /**
   * Closes the connection cleanly. The answer follows all other answers, and then the client closes
   * the transport.
   */
  record Goodbye(int request) implements ConnectionFrame {}

  /** Asks for a process definition; the answer is a {@link ManagerFrame.ProcessAttributes}. */
  record InquireProcess(int request, String name) implements ConnectionFrame {}

  /**
   * Asks, as an administrator, for a table of status; the answer is a {@link
   * ManagerFrame.StatusTable}.
   *
   * @param subject what would follow DISPLAY, such as {@code QSTATUS(A) TYPE(HANDLE)}
   */
  record InquireStatus(int request, String subject) implements ConnectionFrame {}

  /**
   * Asks for a queue's backout and dead-letter queues; the answer is a {@link
   * ManagerFrame.DisposalQueues}.
   */
  record InquireDisposal(int request, String queue) implements ConnectionFrame {}

  /** Asks for the queue manager's clock; the answer is a {@link ManagerFrame.Time}. */
  record InquireTime(int request) implements ConnectionFrame {}

  /** An operator's request about messages. A connection may run one operation at a time. */
  sealed interface MessageRequest extends ConnectionFrame {}

  /**
   * Asks for a page of messages; the answer is a {@link ManagerFrame.Listed}. A page that is full
   * of bytes has fewer than the limit.
   *
   * @param after the key at which the page before ended, or empty
   */
  record ListMessages(
      int request, MessageSelection selection, String after, int limit, int maxBodyBytes)
      implements MessageRequest {}

  /**
   * Asks for all of the first selected message; the answer is a {@link ManagerFrame.WholeMessage},
   * or {@link ManagerFrame.Done} if there is none.
   */
  record ReadMessage(int request, MessageSelection selection) implements MessageRequest {}

  /**
   * Deletes, moves or replays up to a limit of the selected messages; the answer is a {@link
   * ManagerFrame.Acted}. Each message is a transaction of its own, so a refusal or a lost transport
   * may leave some done.
   *
   * @param countOnly whether to change nothing, and answer what the action would do
   */
  record ActOnMessages(
      int request, MessageAction action, MessageSelection selection, long limit, boolean countOnly)
      implements MessageRequest {}

  /**
   * Asks how many messages the connection's running action has taken so far, or zero if none runs;
   * the answer is a {@link ManagerFrame.Acted} that has only that number.
   */
  record InquireProgress(int request) implements MessageRequest {}

  /**
   * Puts consecutive messages of an export on a queue, except those that it has had already; the
   * answer is a {@link ManagerFrame.Imported}.
   *
   * @param export identifies the file
   * @param again whether to forget first how much of that file the queue has had
   * @param first the index in the file of the first message here
   * @param leading the messages before the last, which alone may be long
   */
  record ImportMessages(
      int request,
      Address queue,
      UUID export,
      boolean again,
      long first,
      List<Envelope> leading,
      Envelope message)
      implements MessageRequest {}
}
