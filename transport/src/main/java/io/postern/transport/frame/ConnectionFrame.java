package io.postern.transport.frame;

import io.netty.buffer.ByteBuf;
import io.postern.transport.Fields;
import io.postern.transport.message.Address;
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

    /** The application name of the commands that read or move messages. They create no queue. */
    public static final String MESSAGE_TOOL = "postern-messages";

    private static final int MAGIC = 0x5053544e;
    private static final int LAYOUT = 1;

    /** The negotiated protocol version. */
    public int agreedVersion() {
      return Math.max(1, Math.min(request, VERSION));
    }

    @Override
    public String toString() {
      return "Hello from " + application;
    }

    static Hello read(ByteBuf in) {
      if (in.readInt() != MAGIC) {
        throw new IllegalArgumentException("the greeting is not Postern's");
      }
      int layout = in.readInt();
      if (layout != LAYOUT) {
        throw new IllegalArgumentException(
            "the peer needs protocol version %s and this end speaks 1 to %s; upgrade the older one"
                .formatted(layout, VERSION));
      }
      return new Hello(
          in.readInt(),
          Fields.readUuid(in),
          Fields.readText(in),
          Fields.readText(in),
          Fields.readText(in),
          Fields.readText(in),
          in.readInt(),
          in.readInt());
    }

    @Override
    public FrameType type() {
      return FrameType.HELLO;
    }

    @Override
    public void write(ByteBuf out) {
      out.writeInt(MAGIC).writeInt(LAYOUT);
      out.writeInt(request);
      Fields.writeUuid(out, client);
      Fields.writeText(out, user);
      Fields.writeText(out, password);
      Fields.writeText(out, channel);
      Fields.writeText(out, application);
      out.writeInt(heartbeatMs);
      out.writeInt(lingerMs);
    }
  }

  /** Takes a client id, which no other connection may hold. */
  record ClaimClientId(int request, String clientId) implements ConnectionFrame {
    static ClaimClientId read(ByteBuf in) {
      return new ClaimClientId(in.readInt(), Fields.readText(in));
    }

    @Override
    public FrameType type() {
      return FrameType.CLAIM_CLIENT_ID;
    }

    @Override
    public void write(ByteBuf out) {
      out.writeInt(request);
      Fields.writeText(out, clientId);
    }
  }

  /**
   * Asks whether messages can be sent to a destination; the answer is a {@link
   * ManagerFrame.Checked}.
   */
  record Check(int request, Address destination) implements ConnectionFrame {
    static Check read(ByteBuf in) {
      return new Check(in.readInt(), Address.read(in));
    }

    @Override
    public FrameType type() {
      return FrameType.CHECK;
    }

    @Override
    public void write(ByteBuf out) {
      out.writeInt(request);
      Address.write(out, destination);
    }
  }

  /**
   * Creates a temporary destination under a name of the client's choosing, unless it has it
   * already.
   *
   * @param model the model queue to copy, or empty
   */
  record CreateTemporary(int request, Address destination, String model)
      implements ConnectionFrame {
    static CreateTemporary read(ByteBuf in) {
      return new CreateTemporary(in.readInt(), Address.read(in), Fields.readText(in));
    }

    @Override
    public FrameType type() {
      return FrameType.CREATE_TEMPORARY;
    }

    @Override
    public void write(ByteBuf out) {
      out.writeInt(request);
      Address.write(out, destination);
      Fields.writeText(out, model);
    }
  }

  /** Deletes a temporary destination that has no consumer. */
  record DeleteTemporary(int request, Address destination) implements ConnectionFrame {
    static DeleteTemporary read(ByteBuf in) {
      return new DeleteTemporary(in.readInt(), Address.read(in));
    }

    @Override
    public FrameType type() {
      return FrameType.DELETE_TEMPORARY;
    }

    @Override
    public void write(ByteBuf out) {
      out.writeInt(request);
      Address.write(out, destination);
    }
  }

  /** Deletes a durable subscription of this client id, or of none. */
  record Unsubscribe(int request, String name) implements ConnectionFrame {
    static Unsubscribe read(ByteBuf in) {
      return new Unsubscribe(in.readInt(), Fields.readText(in));
    }

    @Override
    public FrameType type() {
      return FrameType.UNSUBSCRIBE;
    }

    @Override
    public void write(ByteBuf out) {
      out.writeInt(request);
      Fields.writeText(out, name);
    }
  }

  /** Runs MQSC; the answer is a {@link ManagerFrame.Transcript}. */
  record Administer(int request, String script) implements ConnectionFrame {
    @Override
    public String toString() {
      return "Administer";
    }

    static Administer read(ByteBuf in) {
      return new Administer(in.readInt(), Fields.readText(in));
    }

    @Override
    public FrameType type() {
      return FrameType.ADMINISTER;
    }

    @Override
    public void write(ByteBuf out) {
      out.writeInt(request);
      Fields.writeText(out, script);
    }
  }

  /** Asks for the XA branches in doubt; the answer is a {@link ManagerFrame.Prepared}. */
  record ListPrepared(int request) implements ConnectionFrame {
    static ListPrepared read(ByteBuf in) {
      return new ListPrepared(in.readInt());
    }

    @Override
    public FrameType type() {
      return FrameType.LIST_PREPARED;
    }

    @Override
    public void write(ByteBuf out) {
      out.writeInt(request);
    }
  }

  /**
   * Closes the connection cleanly. The answer follows all other answers, and then the client closes
   * the transport.
   */
  record Goodbye(int request) implements ConnectionFrame {
    static Goodbye read(ByteBuf in) {
      return new Goodbye(in.readInt());
    }

    @Override
    public FrameType type() {
      return FrameType.GOODBYE;
    }

    @Override
    public void write(ByteBuf out) {
      out.writeInt(request);
    }
  }

  /** Asks for a process definition; the answer is a {@link ManagerFrame.ProcessAttributes}. */
  record InquireProcess(int request, String name) implements ConnectionFrame {
    static InquireProcess read(ByteBuf in) {
      return new InquireProcess(in.readInt(), Fields.readText(in));
    }

    @Override
    public FrameType type() {
      return FrameType.INQUIRE_PROCESS;
    }

    @Override
    public void write(ByteBuf out) {
      out.writeInt(request);
      Fields.writeText(out, name);
    }
  }

  /**
   * Asks, as an administrator, for a table of QSTATUS, CHSTATUS or CONN; the answer is a {@link
   * ManagerFrame.StatusTable}.
   */
  record InquireStatus(int request, String subject) implements ConnectionFrame {
    static InquireStatus read(ByteBuf in) {
      return new InquireStatus(in.readInt(), Fields.readText(in));
    }

    @Override
    public FrameType type() {
      return FrameType.INQUIRE_STATUS;
    }

    @Override
    public void write(ByteBuf out) {
      out.writeInt(request);
      Fields.writeText(out, subject);
    }
  }

  /**
   * Asks for a queue's backout and dead-letter queues; the answer is a {@link
   * ManagerFrame.DisposalQueues}.
   */
  record InquireDisposal(int request, String queue) implements ConnectionFrame {
    static InquireDisposal read(ByteBuf in) {
      return new InquireDisposal(in.readInt(), Fields.readText(in));
    }

    @Override
    public FrameType type() {
      return FrameType.INQUIRE_DISPOSAL;
    }

    @Override
    public void write(ByteBuf out) {
      out.writeInt(request);
      Fields.writeText(out, queue);
    }
  }

  /** Asks for the queue manager's clock; the answer is a {@link ManagerFrame.Time}. */
  record InquireTime(int request) implements ConnectionFrame {
    static InquireTime read(ByteBuf in) {
      return new InquireTime(in.readInt());
    }

    @Override
    public FrameType type() {
      return FrameType.INQUIRE_TIME;
    }

    @Override
    public void write(ByteBuf out) {
      out.writeInt(request);
    }
  }
}
