package io.postern.transport.message;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.nio.ByteBuffer;
import java.util.Map;

/**
 * What a trigger message says. Its body is an MQTM structure, whose fields are too short for some
 * names, so its properties give those in full.
 */
public record TriggerMessage(
    String queue,
    String process,
    String triggerData,
    String applicationType,
    String applicationId,
    String environmentData,
    String userData) {
  /** The user of the queue manager's own messages. No client or channel can send in its name. */
  public static final String MANAGER_USER = "*manager";

  public static final String QUEUE = "JMS_Postern_TriggerQueue";
  public static final String PROCESS = "JMS_Postern_TriggerProcess";
  public static final String DATA = "JMS_Postern_TriggerData";
  public static final String APPLICATION_TYPE = "JMS_Postern_TriggerApplType";
  public static final String APPLICATION_ID = "JMS_Postern_TriggerApplId";
  public static final String MANAGER = "JMS_Postern_TriggerManager";

  private static final int MQTM_BYTES = 684;

  public Map<String, Object> properties(String manager) {
    return Map.of(
        PropertyNames.FORMAT,
        "MQTRIG  ",
        QUEUE,
        queue,
        PROCESS,
        process,
        DATA,
        triggerData,
        APPLICATION_TYPE,
        applicationType,
        APPLICATION_ID,
        applicationId,
        MANAGER,
        manager);
  }

  /** The MQTM structure, in ASCII with big-endian integers. */
  public ByteBuffer body() {
    return ByteBuffer.allocate(MQTM_BYTES)
        .put("TM  ".getBytes(US_ASCII))
        .putInt(1)
        .put(target().getBytes(US_ASCII))
        .putInt(typeCode())
        .put(application().getBytes(US_ASCII))
        .flip();
  }

  /** The MQTMC2 structure: the 732 characters that a trigger monitor passes to a program. */
  public String text(String manager) {
    return "TMC    2" + target() + "    " + application() + field(manager, 48);
  }

  private String target() {
    return field(queue, 48) + field(process, 48) + field(triggerData, 64);
  }

  private String application() {
    return field(applicationId, 256) + field(environmentData, 128) + field(userData, 128);
  }

  /**
   * Offsets hold in bytes as well as in characters, so what is not ASCII shows as a question mark.
   */
  private static String field(String text, int width) {
    return String.format(
        "%-" + width + "." + width + "s", new String(text.getBytes(US_ASCII), US_ASCII));
  }

  private int typeCode() {
    return switch (applicationType) {
      case "CICS" -> 1;
      case "WINDOWS" -> 9;
      case "JAVA" -> 28;
      default -> 6;
    };
  }
}
