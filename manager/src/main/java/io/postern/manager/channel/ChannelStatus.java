package io.postern.manager.channel;

/**
 * A channel, or one instance of it, as an operator sees it. Texts that do not apply are empty.
 *
 * @param type SDR, RCVR or SVRCONN
 * @param partner the other queue manager's name
 * @param messages how many it has moved since it started
 * @param sequence the last sequence number that both ends are known to have
 * @param inDoubt how many messages a sender has sent and not had confirmed
 * @param error what is wrong now
 */
public record ChannelStatus(
    String name,
    String type,
    ChannelState state,
    String peer,
    String partner,
    long messages,
    long sequence,
    int inDoubt,
    String error) {
  /** The states, with IBM MQ's names. {@link SenderAgent} shows the transitions. */
  public enum ChannelState {
    INACTIVE,
    BINDING,
    RUNNING,
    /** A receiver waits for room on a queue. */
    PAUSED,
    RETRYING,
    STOPPED
  }

  public static ChannelStatus of(String name, String type, ChannelState state, String peer) {
    return new ChannelStatus(name, type, state, peer, "", 0, 0, 0, "");
  }

  public ChannelStatus withMessages(long moved) {
    return new ChannelStatus(name, type, state, peer, partner, moved, sequence, inDoubt, error);
  }
}
