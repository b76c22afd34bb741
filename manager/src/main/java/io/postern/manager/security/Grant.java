package io.postern.manager.security;

import io.netty.buffer.ByteBuf;
import io.postern.transport.Fields;
import java.util.Collections;
import java.util.EnumSet;
import java.util.Set;
import java.util.stream.Collectors;

/** An authority record: what one user or group may do to the objects that a profile covers. */
public record Grant(Holder holder, Target target, String profile, Set<Right> rights) {
  /** The one profile of the queue manager itself. */
  public static final String SELF = "self";

  /**
   * The values of OBJTYPE. Only the first five guard anything, since MQSC is for administrators.
   */
  public enum Target {
    QMGR,
    QUEUE,
    TOPIC,
    PROCESS,
    RQMNAME,
    AUTHINFO,
    CHANNEL,
    CLNTCONN,
    COMMINFO,
    LISTENER,
    NAMELIST,
    SERVICE
  }

  /** A user, or a group. */
  public record Holder(boolean isGroup, String name) {
    public String keyword() {
      return isGroup ? "GROUP" : "PRINCIPAL";
    }

    String key() {
      return keyword() + "\n" + name + "\n";
    }
  }

  public Grant {
    Set<Right> ordered = EnumSet.noneOf(Right.class);
    ordered.addAll(rights);
    rights = Collections.unmodifiableSet(ordered);
  }

  /** The rights as AUTHADD takes them. */
  public String rightsText() {
    return rights.isEmpty()
        ? "NONE"
        : rights.stream().map(Right::name).collect(Collectors.joining(","));
  }

  /** No name holds a control character, so the parts cannot run into each other. */
  static String key(Holder holder, Target target, String profile) {
    return holder.key() + target + "\n" + profile;
  }

  static void write(ByteBuf out, Grant grant) {
    out.writeBoolean(grant.holder.isGroup());
    Fields.writeText(out, grant.holder.name());
    Fields.writeText(out, grant.target.name());
    Fields.writeText(out, grant.profile);
    grant.rights.forEach(right -> Fields.writeText(out, right.name()));
  }

  static Grant read(ByteBuf in) {
    Holder holder = new Holder(in.readBoolean(), Fields.readText(in));
    Target target = Target.valueOf(Fields.readText(in));
    String profile = Fields.readText(in);
    Set<Right> rights = EnumSet.noneOf(Right.class);
    while (in.isReadable()) {
      rights.add(Right.valueOf(Fields.readText(in)));
    }
    return new Grant(holder, target, profile, rights);
  }
}
