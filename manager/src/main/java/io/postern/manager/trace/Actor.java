package io.postern.manager.trace;

import java.util.Locale;
import java.util.UUID;

/**
 * Who sends, holds or removes a message. Texts that are not known are empty.
 *
 * @param connection the id that DISPLAY CONN shows
 * @param channel a client's server-connection channel, or the message channel that is the actor
 */
public record Actor(
    String connection, String application, String user, String address, String channel) {
  /** The queue manager itself. */
  public static final Actor MANAGER = new Actor("", "the queue manager", "", "", "");

  /** Clients choose texts that are repeated in errors, the log and the journal. */
  private static final int MAX_TEXT_LENGTH = 255;

  public Actor {
    application = shortened(application);
  }

  public static Actor operator(String user) {
    return new Actor("", "", user, "", "");
  }

  /** One end of a message channel, with the address of the other. */
  public static Actor channel(String name, String partnerAddress) {
    return new Actor("", "", "", partnerAddress, name);
  }

  /** A connection's id, as operators see it. */
  public static String idOf(UUID connection) {
    return connection.toString().replace("-", "").toUpperCase(Locale.ROOT);
  }

  static String shortened(String text) {
    return text.length() > MAX_TEXT_LENGTH ? text.substring(0, MAX_TEXT_LENGTH) : text;
  }

  /** For a sentence, as in "billing (user ada, 10.0.0.7:50412)". */
  @Override
  public String toString() {
    if (connection.isEmpty() && application.isEmpty() && !channel.isEmpty()) {
      return "channel " + channel;
    }
    String named = user.isEmpty() ? "" : "user " + user;
    String where = named.isEmpty() || address.isEmpty() ? named + address : named + ", " + address;
    if (application.isEmpty()) {
      return where.isEmpty() ? "an unnamed sender" : where;
    }
    return where.isEmpty() ? application : application + " (" + where + ")";
  }
}
