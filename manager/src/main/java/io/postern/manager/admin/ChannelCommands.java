package io.postern.manager.admin;

import io.postern.manager.catalog.Catalog;
import io.postern.manager.channel.ChannelStatus.ChannelState;
import io.postern.manager.channel.Channels;
import io.postern.manager.definition.Attribute;
import io.postern.manager.definition.AttributeKind;
import io.postern.manager.definition.Choices.ChannelType;
import io.postern.manager.definition.Definition;
import io.postern.manager.definition.ObjectType;
import io.postern.manager.mqsc.Verb;
import io.postern.manager.security.ConnectionAuthorizer;

/** START, STOP, PING, RESET and RESOLVE CHANNEL. Owned by the core's thread. */
record ChannelCommands(Catalog catalog, Channels channels) {
  private static final AttributeKind<Integer> SEQUENCE_NUMBER =
      new AttributeKind.Range(1, 999_999_999);

  void addTo(CommandTable commands) {
    commands.add(
        Verb.START,
        "CHANNEL",
        "(name)",
        "Starts a sender, or lets a stopped channel take connections again.",
        this::start);
    commands.add(
        Verb.STOP,
        "CHANNEL",
        "(name) [STATUS(INACTIVE)]",
        "Disconnects a channel. It stays stopped unless the status is INACTIVE.",
        this::stop);
    commands.add(
        Verb.PING, "CHANNEL", "(name)", "Tests the way from a sender to its partner.", this::ping);
    commands.add(
        Verb.RESET,
        "CHANNEL",
        "(name) [SEQNUM(n)]",
        "Sets the next sequence number, by default 1.",
        OperatorCommands.byOperatorOnly(this::reset));
    commands.add(
        Verb.RESOLVE,
        "CHANNEL",
        "(name) ACTION(COMMIT|BACKOUT)",
        "Deletes or restores what a sender has in doubt.",
        OperatorCommands.byOperatorOnly(this::resolve));
  }

  private void start(CommandRequest request) {
    request.allow("IGNSTATE");
    Definition channel = channel(request);
    if (staysHeld(request, channel)) {
      return;
    }
    ChannelState state = channels.status(channel).get(0).state();
    boolean isSender = channel.get(Attribute.CHLTYPE) == ChannelType.SDR;
    if (state == ChannelState.STOPPED
        || (isSender && (state == ChannelState.INACTIVE || state == ChannelState.RETRYING))) {
      channels.start(channel);
      request.changed(request.label() + " started");
    } else {
      request.print(request.label() + " is started already.");
    }
  }

  /** All MODEs behave alike, since an interrupted batch is resolved at the next start. */
  private void stop(CommandRequest request) {
    request.allow("IGNSTATE", "MODE", "STATUS");
    request.choice("MODE", "QUIESCE", "QUIESCE", "FORCE", "TERMINATE");
    boolean stays = request.choice("STATUS", "STOPPED", "STOPPED", "INACTIVE").equals("STOPPED");
    Definition channel = channel(request);
    if (!stays && staysHeld(request, channel)) {
      return;
    }
    boolean wasStopped = channels.status(channel).get(0).state() == ChannelState.STOPPED;
    channels.stop(channel);
    warnIfStillOpen(request);
    if (!stays) {
      channels.start(channel);
      request.changed(request.label() + " disconnected, and free to start again");
    } else if (wasStopped) {
      request.print(request.label() + " is stopped already.");
    } else {
      request.changed(request.label() + " stopped");
    }
  }

  /** For a command that closes a channel. In IBM MQ, closing this one keeps everybody off it. */
  static void warnIfStillOpen(CommandRequest request) {
    if (request.name().equals(ConnectionAuthorizer.DEFAULT_CHANNEL)) {
      request.warn(
          "AMQP clients, and those that name no channel, can still connect unless a rule keeps them"
              + " out: SET CHLAUTH(SYSTEM.DEF.SVRCONN) TYPE(ADDRESSMAP) ADDRESS('*')"
              + " USERSRC(NOACCESS)");
    }
  }

  /** The start-up script predates the restore, so only an operator may release a held channel. */
  private boolean staysHeld(CommandRequest request, Definition channel) {
    boolean held = request.isAtStart() && channels.isHeld(channel);
    if (held) {
      request.warn(request.label() + " was restored from a backup. Start it with postern mqsc");
    }
    return held;
  }

  private void ping(CommandRequest request) {
    request.allow("DATALEN");
    Definition channel = channel(request);
    request.defer();
    channels.ping(
        channel,
        partner ->
            request.finish(() -> request.print(request.label() + " reached " + partner + ".")),
        why ->
            request.finish(
                () ->
                    request.refuseUnlessAtStart(
                        why.reason().because(request.label() + ": " + why.text()))));
  }

  private void reset(CommandRequest request) {
    request.allow("SEQNUM");
    int next = request.value("SEQNUM", SEQUENCE_NUMBER, "1");
    channels.reset(channel(request), next);
    request.changed(request.label() + " reset to SEQNUM(" + next + ")");
  }

  private void resolve(CommandRequest request) {
    request.allow("ACTION");
    String action = request.choice("ACTION", "", "COMMIT", "BACKOUT");
    channels.resolve(channel(request), action.equals("COMMIT"));
    request.changed(request.label() + " resolved with ACTION(" + action + ")");
  }

  private Definition channel(CommandRequest request) {
    Definition channel = catalog.find(ObjectType.CHANNEL, request.name());
    Definition implied = DefaultObjects.find(catalog, ObjectType.CHANNEL, request.name());
    if (channel == null && implied != null && implied.get(Attribute.CHLTYPE) != ChannelType.SDR) {
      // Scripts stop the default channels without defining them, and only a stored one has a state.
      catalog.define(implied);
      return implied;
    }
    if (channel == null) {
      throw DefaultObjects.missing(request.label());
    }
    return channel;
  }
}
