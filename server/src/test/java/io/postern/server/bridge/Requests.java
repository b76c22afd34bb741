package io.postern.server.bridge;

import static java.nio.charset.StandardCharsets.US_ASCII;

import jakarta.jms.BytesMessage;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.Charset;

/** Writes bridge requests as a client would, from the published offsets. */
public record Requests(Charset charset, ByteOrder order) {
  public static final Requests ASCII = new Requests(US_ASCII, ByteOrder.BIG_ENDIAN);
  public static final int ONLY = 273;
  public static final int FIRST = 17;
  public static final int MIDDLE = 16;
  public static final int LAST = 272;
  public static final int COMMIT = 256;
  public static final int BACKOUT = 4352;

  /** An MQCIH of version 2 and the data, to be changed further. */
  public ByteBuffer withHeader(int control, String data) {
    return ByteBuffer.allocate(180 + data.length())
        .order(order)
        .put(0, "CIH ".getBytes(charset))
        .putInt(4, 2)
        .putInt(8, 180)
        .putInt(44, control)
        .putInt(48, -2)
        .putInt(52, 1)
        .putInt(56, -1)
        .put(180, data.getBytes(charset));
  }

  public BytesMessage message(JMSContext context, ByteBuffer withHeader) throws JMSException {
    BytesMessage message = message(context, withHeader.array());
    message.setStringProperty("JMS_IBM_Format", "MQCICS");
    message.setJMSCorrelationIDAsBytes("AMQ!NEW_SESSION_CORRELID".getBytes(US_ASCII));
    return message;
  }

  public BytesMessage message(JMSContext context, String data) throws JMSException {
    return message(context, data.getBytes(charset));
  }

  private BytesMessage message(JMSContext context, byte[] body) throws JMSException {
    BytesMessage message = context.createBytesMessage();
    message.writeBytes(body);
    message.setStringProperty("JMS_IBM_Character_Set", charset.name());
    message.setIntProperty("JMS_IBM_Encoding", order.equals(ByteOrder.BIG_ENDIAN) ? 273 : 546);
    return message;
  }

  /** An integer of a reply's MQCIH. */
  public int number(Message reply, int offset) throws JMSException {
    return ByteBuffer.wrap(reply.getBody(byte[].class)).order(order).getInt(offset);
  }

  /** A reply's body from an offset on. */
  public String text(Message reply, int offset) throws JMSException {
    byte[] body = reply.getBody(byte[].class);
    return new String(body, offset, body.length - offset, charset);
  }
}
