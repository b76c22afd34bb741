package io.postern.server.overload;

import jakarta.jms.BytesMessage;
import jakarta.jms.DeliveryMode;
import jakarta.jms.Destination;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageProducer;
import jakarta.jms.Session;
import java.util.Arrays;
import java.util.List;
import java.util.Random;

/**
 * What the messages of one burst have in common. Each has a number, which decides the rest.
 *
 * @param groups how many message groups they are spread over, or zero
 */
record Shape(
    int bodyBytes,
    boolean persistent,
    int priority,
    long delayMs,
    long timeToLiveMs,
    int groups,
    boolean correlated,
    int properties,
    Report report) {

  /** Selectors choose among this many values of the property {@code shard}. */
  static final int SHARDS = 3;

  static final int MAX_BODY_BYTES = 12 << 20;

  private static final int BODY_OFFSETS = 4093;
  private static final long HOUR_MS = 3_600_000;
  private static final byte[] NOISE = new byte[MAX_BODY_BYTES + BODY_OFFSETS];

  static {
    new Random(0).nextBytes(NOISE);
  }

  /** The report that a message asks for, with the options for no body and for all of it. */
  enum Report {
    NONE("", 0, 0),
    ARRIVAL("COA", 256, 1792),
    DELIVERY("COD", 2048, 14_336),
    EXPIRY("Expiration", 2_097_152, 14_680_064);

    private final String property;
    private final int bare;
    private final int whole;

    Report(String suffix, int bare, int whole) {
      property = "JMS_IBM_Report_" + suffix;
      this.bare = bare;
      this.whole = whole;
    }
  }

  static Shape plain(int bodyBytes) {
    return new Shape(bodyBytes, true, Message.DEFAULT_PRIORITY, 0, 0, 0, false, 0, Report.NONE);
  }

  static Shape random(Dice dice, int bodyBytes, boolean mayAskForReports) {
    Report report = mayAskForReports ? dice.pick(List.of(Report.values())) : Report.NONE;
    long timeToLiveMs = dice.oneIn(6) ? HOUR_MS : 0;
    return new Shape(
        bodyBytes,
        !dice.oneIn(3),
        dice.oneIn(3) ? dice.below(10) : Message.DEFAULT_PRIORITY,
        dice.oneIn(8) ? dice.upTo(2000) : 0,
        report == Report.EXPIRY || dice.oneIn(10) ? dice.upTo(5000) : timeToLiveMs,
        dice.oneIn(5) ? dice.upTo(100_000) : 0,
        report != Report.NONE || dice.oneIn(4),
        dice.oneIn(8) ? dice.upTo(2000) : 0,
        report);
  }

  /** The same, without what would keep a backlog of it from growing or make that slow. */
  Shape lasting() {
    long lifeMs = timeToLiveMs == 0 ? 0 : HOUR_MS;
    return new Shape(
        bodyBytes, persistent, priority, delayMs, lifeMs, groups, correlated, 0, report);
  }

  Shape undelayed() {
    return new Shape(
        bodyBytes, persistent, priority, 0, timeToLiveMs, groups, correlated, properties, report);
  }

  boolean mayExpire() {
    return timeToLiveMs > 0 && timeToLiveMs < HOUR_MS;
  }

  /** About how much one message takes. */
  long bytes() {
    return 150 + bodyBytes + 16L * properties;
  }

  void configure(MessageProducer producer) throws JMSException {
    producer.setDeliveryMode(persistent ? DeliveryMode.PERSISTENT : DeliveryMode.NON_PERSISTENT);
    producer.setPriority(priority);
    producer.setDeliveryDelay(delayMs);
    producer.setTimeToLive(timeToLiveMs);
  }

  Message create(Session session, int number, Destination reports) throws JMSException {
    BytesMessage message = session.createBytesMessage();
    message.writeBytes(NOISE, number % BODY_OFFSETS, bodyBytes);
    message.setIntProperty("number", number);
    message.setIntProperty("shard", number % SHARDS);
    for (int i = 0; i < properties; i++) {
      message.setIntProperty("p" + i, number + i);
    }
    if (groups > 0) {
      message.setStringProperty("JMSXGroupID", "group-" + number % groups);
    }
    if (correlated) {
      message.setJMSCorrelationID(Integer.toString(number));
    }
    if (report != Report.NONE) {
      message.setJMSReplyTo(reports);
      message.setIntProperty(report.property, number % 2 == 0 ? report.bare : report.whole);
      message.setIntProperty("JMS_IBM_Report_Pass_Correl_ID", 64);
    }
    return message;
  }

  /** The number of a message, or of the message that a report is about. */
  static int numberOf(Message message) throws JMSException {
    String correlation = message.getJMSCorrelationID();
    return correlation != null ? Integer.parseInt(correlation) : message.getIntProperty("number");
  }

  /** Whether a message has the content that it was sent with. */
  boolean matches(Message message, int number) throws JMSException {
    BytesMessage bytes = (BytesMessage) message;
    byte[] body = new byte[(int) bytes.getBodyLength()];
    bytes.readBytes(body);
    int from = number % BODY_OFFSETS;
    int last = properties - 1;
    return Arrays.equals(body, 0, body.length, NOISE, from, from + bodyBytes)
        && (last < 0 || message.getIntProperty("p" + last) == number + last);
  }
}
