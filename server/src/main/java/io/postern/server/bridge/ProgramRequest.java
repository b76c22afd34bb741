package io.postern.server.bridge;

import io.postern.jms.message.Messages;
import io.postern.transport.message.PropertyNames;
import jakarta.jms.BytesMessage;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.Session;
import jakarta.jms.TextMessage;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Objects;
import java.util.regex.Pattern;

/**
 * A request message, and the builder of its replies. The error reply to a malformed request uses
 * whatever encoding and header could be read. Its task's thread owns it.
 */
final class ProgramRequest {
  /** What a signed halfword can count, which is the limit of a COMMAREA in CICS. */
  private static final int MAX_COMMAREA_BYTES = Short.MAX_VALUE;

  private static final int NAME_BYTES = 8;
  private static final Pattern PROGRAM_NAME = Pattern.compile("[A-Za-z0-9$@#._]{1,8}");
  private static final int REPLY = 2;

  final Message message;
  private MessageEncoding coding = MessageEncoding.DEFAULT;
  private CicsHeader header = CicsHeader.standard(coding);
  private boolean hasHeader;
  private UowControl control = UowControl.ONLY;
  private String program = "";
  private byte[] commarea = {};

  ProgramRequest(Message message) {
    this.message = message;
  }

  static boolean isProgramName(String name) {
    return PROGRAM_NAME.matcher(name).matches();
  }

  void read() throws JMSException, Failure {
    hasHeader = format().strip().equals(CicsHeader.FORMAT_NAME.strip());
    byte[] body;
    if (message instanceof TextMessage text && !hasHeader) {
      body = coding.encode(Objects.requireNonNullElse(text.getText(), ""));
    } else if (message instanceof BytesMessage bytes) {
      coding =
          MessageEncoding.of(
              message.getStringProperty(MessageEncoding.CHARSET_PROPERTY),
              message.getStringProperty(MessageEncoding.ENCODING_PROPERTY));
      header = CicsHeader.standard(coding);
      body = Objects.requireNonNullElse(bytes.getBody(byte[].class), new byte[0]);
    } else {
      throw Failure.bridge(
          Failure.BAD_COMMAREA, "A request is a BytesMessage or, with no MQCIH, a TextMessage");
    }
    if (hasHeader) {
      header = CicsHeader.read(body, coding);
      control = header.control();
    }
    if (control.runs()) {
      readData(body, hasHeader ? header.length() : 0);
    }
  }

  private void readData(byte[] body, int start) throws Failure {
    int nameEnd = Math.min(body.length, start + NAME_BYTES);
    program = coding.text(ByteBuffer.wrap(body), start, nameEnd - start);
    if (!isProgramName(program)) {
      throw Failure.unavailable(
          ("The request does not start with a program's name in %s. Check %s, and set %s to MQCICS"
                  + " if it has an MQCIH")
              .formatted(coding.charset(), MessageEncoding.CHARSET_PROPERTY, PropertyNames.FORMAT));
    }
    int size = Math.max(body.length - nameEnd, header.outputLength() - NAME_BYTES);
    if (size > MAX_COMMAREA_BYTES) {
      throw Failure.bridge(
          Failure.BAD_COMMAREA,
          "The COMMAREA for program %s has %s bytes. The most is %s"
              .formatted(program, size, MAX_COMMAREA_BYTES));
    }
    commarea = Arrays.copyOfRange(body, nameEnd, nameEnd + size);
  }

  private String format() throws JMSException {
    return message.getStringProperty(PropertyNames.FORMAT);
  }

  UowControl control() {
    return control;
  }

  CicsHeader header() {
    return header;
  }

  Call call(UnitOfWork unit) throws JMSException {
    String user = Objects.requireNonNullElse(message.getStringProperty("JMSXUserID"), "");
    ByteBuffer area = ByteBuffer.wrap(commarea).order(coding.order());
    return new Call(program, area, coding.charset(), user, unit);
  }

  /** Mirrors the request, with the COMMAREA as its program left it. */
  Message reply(Session session) throws JMSException {
    int size = commarea.length;
    while (header.trimsNulls() && size > 0 && commarea[size - 1] == 0) {
      size--;
    }
    byte[] name = coding.field(program, control.runs() ? NAME_BYTES : 0);
    byte[] data = ByteBuffer.allocate(name.length + size).put(name).put(commarea, 0, size).array();
    if (message instanceof TextMessage) {
      return address(session.createTextMessage(new String(data, coding.charset())));
    }
    return bytes(session, hasHeader ? header.reply(data) : data, format());
  }

  /** Has an MQCIH even if the request had none. */
  Message reply(Session session, Failure failure) throws JMSException {
    Message reply = bytes(session, header.reply(failure), CicsHeader.FORMAT_NAME);
    reply.setIntProperty(PropertyNames.FEEDBACK, failure.reason);
    return reply;
  }

  private Message bytes(Session session, byte[] body, String format) throws JMSException {
    BytesMessage reply = session.createBytesMessage();
    reply.writeBytes(body);
    reply.setStringProperty(PropertyNames.FORMAT, format);
    reply.setStringProperty(MessageEncoding.CHARSET_PROPERTY, coding.charset().name());
    reply.setIntProperty(MessageEncoding.ENCODING_PROPERTY, coding.encoding());
    return address(reply);
  }

  private Message address(Message reply) throws JMSException {
    reply.setIntProperty(PropertyNames.MESSAGE_TYPE, REPLY);
    reply.setJMSCorrelationID(message.getJMSMessageID());
    reply.setJMSDeliveryMode(message.getJMSDeliveryMode());
    reply.setJMSPriority(message.getJMSPriority());
    return reply;
  }

  /** The time to live of its reply; zero if that has no end. */
  long replyLifeMs() throws JMSException {
    return header.passesExpiration() ? Messages.timeLeftMs(message) : 0;
  }
}
