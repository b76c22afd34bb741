package io.postern.transport.message;

import java.util.List;

/** The properties that mean something to the queue manager. */
public final class PropertyNames {
  public static final String GROUP_ID = "JMSXGroupID";

  /** A negative value ends the group, which frees it from its consumer. */
  public static final String GROUP_SEQUENCE = "JMSXGroupSeq";

  public static final String LAST_IN_GROUP = "JMS_IBM_Last_Msg_In_Group";
  public static final String MESSAGE_TYPE = "JMS_IBM_MsgType";
  public static final String FEEDBACK = "JMS_IBM_Feedback";
  public static final String FORMAT = "JMS_IBM_Format";
  public static final String CHARACTER_SET = "JMS_IBM_Character_Set";

  /** A business key, of which a destination takes only the first message. */
  public static final String DUPLICATE_ID = "JMS_Postern_DuplicateId";

  /** That property and Artemis's name for it, in the order in which they count. */
  public static final List<String> DUPLICATE_IDS = List.of(DUPLICATE_ID, "_AMQ_DUPL_ID");

  /** Artemis's delivery time. */
  public static final String SCHEDULED_DELIVERY = "_AMQ_SCHED_DELIVERY";

  /** Artemis's key for a last-value queue, which Postern refuses. */
  public static final String LAST_VALUE = "_AMQ_LVQ_NAME";

  /** How the properties of ActiveMQ Classic's scheduler begin. */
  public static final String SCHEDULER_PREFIX = "AMQ_SCHEDULE";

  /** How the names begin of a duplicate key, and of any order to Artemis or ActiveMQ Classic. */
  public static final List<String> ORDER_PREFIXES =
      List.of(DUPLICATE_ID, SCHEDULER_PREFIX, "_AMQ_");

  /** On a dead letter: the reason code, as an int. */
  public static final String DEAD_REASON = "JMS_Postern_DeadReason";

  /** On a dead letter: the reason in words. */
  public static final String DEAD_TEXT = "JMS_Postern_DeadText";

  /** On a dead letter: the URI of the destination that did not take it or could not keep it. */
  public static final String DEAD_DESTINATION = "JMS_Postern_DeadDestination";

  /** On a backout or a dead letter: the URIs of the destinations that have made copies of it. */
  public static final String DEAD_COPIED_BY = "JMS_Postern_DeadCopiedBy";

  /** On a copy that a monitor or the bridge has set aside: the id of the original. */
  public static final String DEAD_MESSAGE_ID = "JMS_Postern_DeadMessageID";

  /** On such a copy: the user who sent the original. */
  public static final String DEAD_USER = "JMS_Postern_DeadUser";

  /** The int properties that together make up a message's report options. */
  public static final List<String> REPORTS =
      List.of(
          "JMS_IBM_Report_Exception",
          "JMS_IBM_Report_Expiration",
          "JMS_IBM_Report_COA",
          "JMS_IBM_Report_COD",
          "JMS_IBM_Report_PAN",
          "JMS_IBM_Report_NAN",
          "JMS_IBM_Report_Pass_Msg_ID",
          "JMS_IBM_Report_Pass_Correl_ID",
          "JMS_IBM_Report_Discard_Msg");

  private PropertyNames() {}
}
