package io.postern.manager.definition;

import static io.postern.manager.definition.ObjectType.CHANNEL;
import static io.postern.manager.definition.ObjectType.QALIAS;
import static io.postern.manager.definition.ObjectType.QLOCAL;
import static io.postern.manager.definition.ObjectType.QMGR;
import static io.postern.manager.definition.ObjectType.QMODEL;
import static io.postern.manager.definition.ObjectType.QREMOTE;

import java.util.Set;

/** The objects that an attribute belongs to. No channel types means channels of every type. */
record Scope(Set<ObjectType> types, Set<String> channelTypes) {
  static final Scope ALL = of(ObjectType.values());
  static final Scope MANAGER = of(QMGR);
  static final Scope QUEUES = of(QLOCAL, QMODEL, QREMOTE, QALIAS);
  static final Scope LOCAL = of(QLOCAL, QMODEL);
  static final Scope SENDER = of(CHANNEL).only("SDR");
  static final Scope RECEIVER = of(CHANNEL).only("RCVR");

  static final Scope LOGINS = of(ObjectType.AUTHINFO);
  static final Scope MESSAGE_CHANNELS = of(CHANNEL).only("SDR", "RCVR");

  static Scope of(ObjectType... types) {
    return new Scope(Set.of(types), Set.of());
  }

  Scope only(String... ofChannelTypes) {
    return new Scope(types, Set.of(ofChannelTypes));
  }
}
