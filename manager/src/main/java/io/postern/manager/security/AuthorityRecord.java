package io.postern.manager.security;

import io.netty.buffer.ByteBuf;
import io.postern.transport.Fields;
import java.util.Collections;
import java.util.EnumSet;
import java.util.Set;
import java.util.stream.Collectors;

/** An authority record: what one user or group may do to the objects that a profile covers. */
public record AuthorityRecord(
    Grantee grantee, ObjectClass target, String profile, Set<Right> rights) {
  /** The one profile of the queue manager itself. */
  public static final String SELF = "self";

  /**
   * The values of OBJTYPE. Only the first five guard anything, since MQSC is for administrators.
   */
  public enum ObjectClass {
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
  public record Grantee(boolean isGroup, String name) {
    public String keyword() {
      return isGroup ? "GROUP" : "PRINCIPAL";
    }

    String key() {
      return keyword() + "\n" + name + "\n";
    }
  }

  public AuthorityRecord {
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

  String key() {
    return key(grantee, target, profile);
  }

  /** No name holds a control character, so the parts cannot run into each other. */
  static String key(Grantee grantee, ObjectClass target, String profile) {
    return grantee.key() + target + "\n" + profile;
  }

  static void write(ByteBuf out, AuthorityRecord grant) {
    out.writeBoolean(grant.grantee.isGroup());
    Fields.writeText(out, grant.grantee.name());
    Fields.writeText(out, grant.target.name());
    Fields.writeText(out, grant.profile);
    grant.rights.forEach(right -> Fields.writeText(out, right.name()));
  }

  static AuthorityRecord read(ByteBuf in) {
    Grantee grantee = new Grantee(in.readBoolean(), Fields.readText(in));
    ObjectClass target = ObjectClass.valueOf(Fields.readText(in));
    String profile = Fields.readText(in);
    Set<Right> rights = EnumSet.noneOf(Right.class);
    while (in.isReadable()) {
      rights.add(Right.valueOf(Fields.readText(in)));
    }
    return new AuthorityRecord(grantee, target, profile, rights);
  }
}
