package io.postern.manager.definition;

import static io.postern.manager.definition.ObjectType.CHANNEL;
import static io.postern.manager.definition.ObjectType.QALIAS;
import static io.postern.manager.definition.ObjectType.QLOCAL;
import static io.postern.manager.definition.ObjectType.QMGR;
import static io.postern.manager.definition.ObjectType.QMODEL;
import static io.postern.manager.definition.ObjectType.QREMOTE;

import io.postern.manager.definition.Choices.ChannelType;
import java.util.Set;

/** The objects that an attribute belongs to. */
record AttributeScope(Set<ObjectType> types, Set<ChannelType> channelTypes) {
  static final AttributeScope ALL = scope(ObjectType.values());
  static final AttributeScope MANAGER = scope(QMGR);
  static final AttributeScope QUEUES = scope(QLOCAL, QMODEL, QREMOTE, QALIAS);
  static final AttributeScope LOCAL = scope(QLOCAL, QMODEL);
  static final AttributeScope DESTINATIONS =
      scope(QLOCAL, QMODEL, QREMOTE, QALIAS, ObjectType.TOPIC);
  static final AttributeScope TOPICS = scope(ObjectType.TOPIC);
  static final AttributeScope SUBSCRIPTIONS = scope(ObjectType.SUB);
  static final AttributeScope SENDER = scope(CHANNEL).only(ChannelType.SDR);
  static final AttributeScope RECEIVER = scope(CHANNEL).only(ChannelType.RCVR);
  static final AttributeScope PROCESSES = scope(ObjectType.PROCESS);
  static final AttributeScope LOGINS = scope(ObjectType.AUTHINFO);
  static final AttributeScope MESSAGE_CHANNELS =
      scope(CHANNEL).only(ChannelType.SDR, ChannelType.RCVR);

  static AttributeScope scope(ObjectType... types) {
    return new AttributeScope(Set.of(types), Set.of(ChannelType.values()));
  }

  AttributeScope only(ChannelType... ofChannelTypes) {
    return new AttributeScope(types, Set.of(ofChannelTypes));
  }
}
