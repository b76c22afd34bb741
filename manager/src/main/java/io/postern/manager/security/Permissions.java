package io.postern.manager.security;

import static io.postern.manager.definition.ObjectType.QLOCAL;
import static io.postern.manager.security.AuthorityRecord.SELF;

import io.postern.manager.catalog.Aliases;
import io.postern.manager.catalog.Catalog;
import io.postern.manager.catalog.TemporaryCatalog;
import io.postern.manager.catalog.TemporaryCatalog.Temporary;
import io.postern.manager.catalog.TopicTree;
import io.postern.manager.definition.Attribute;
import io.postern.manager.definition.Choices.Role;
import io.postern.manager.definition.Definition;
import io.postern.manager.definition.ObjectType;
import io.postern.manager.security.AuthorityRecord.ObjectClass;
import io.postern.manager.topic.Subscription;
import io.postern.transport.BoundedCache;
import io.postern.transport.Reason;
import io.postern.transport.Refusal;
import io.postern.transport.frame.Source;
import io.postern.transport.message.Address;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Which authority each operation needs, for one identity. A check throws a {@link Refusal} that
 * names the object and the right, and comes before anything is looked up, created or stored.
 *
 * <p>Owned by the core's thread.
 */
public final class Permissions {
  private static final Logger LOG = LoggerFactory.getLogger(Permissions.class);

  private static final int MAX_REMEMBERED_LINES = 16;

  /** All that records can grant to a read-only user. */
  private static final Set<Right> READ_ONLY_RIGHTS = Set.of(Right.BROWSE, Right.INQ);

  private final Identity identity;
  private final boolean createsQueues;
  private final AuthorityRecords authorityRecords;
  private final Catalog catalog;
  private final TemporaryCatalog temporaries;
  private final BoundedCache<String, Boolean> logged = new BoundedCache<>(MAX_REMEMBERED_LINES);

  Permissions(
      Identity identity,
      boolean createsQueues,
      AuthorityRecords authorityRecords,
      Catalog catalog,
      TemporaryCatalog temporaries) {
    this.createsQueues = createsQueues;
    this.identity = identity;
    this.authorityRecords = authorityRecords;
    this.catalog = catalog;
    this.temporaries = temporaries;
  }

  private boolean isUnrestricted() {
    return identity.administers() || (!identity.isReadOnly() && !authorityRecords.areEnforced());
  }

  public Identity identity() {
    return identity;
  }

  /** For status, and for MQSC, whose commands that change something are checked again. */
  public void checkDisplay() {
    if (identity.role() == Role.APPLICATION) {
      throw Reason.NOT_AUTHORIZED.because(
          "MQSC needs the token in the data folder, or a user with ADMIN(YES) or ADMIN(READONLY)");
    }
  }

  /** For a change that needs no right, so that only a read-only user may not make it. */
  public void checkNotReadOnly(String action) {
    if (identity.isReadOnly()) {
      Refusal refusal =
          Reason.NOT_AUTHORIZED.because(
              "User '%s' has ADMIN(READONLY), and may not %s".formatted(identity.user(), action));
      if (logged.put(action, true)) {
        LOG.warn("{}", refusal.forLog());
      }
      throw refusal;
    }
  }

  /** For showing the content of a queue's messages in any way other than to a browser. */
  public void checkBrowse(String queue) {
    require(Right.BROWSE, ObjectClass.QUEUE, queue, "");
  }

  /** A channel's partner puts messages under other users' names, which needs SETALL. */
  void checkConnect(boolean partner) {
    if (!identity.isReadOnly()) {
      require(Right.CONNECT, ObjectClass.QMGR, SELF, "");
    }
    if (partner) {
      require(Right.SETALL, ObjectClass.QMGR, SELF, ", which a channel's partner needs");
    }
  }

  /** For a client's send, which may create the queue. */
  public void checkSend(Address destination, @Nullable Address replyTo) {
    checkForward(destination, replyTo);
    checkFirstUse(destination);
  }

  /** Replies and reports go to the reply-to, so the sender must be able to put there itself. */
  public void checkForward(Address destination, @Nullable Address replyTo) {
    if (!isUnrestricted()) {
      checkNotReadOnly("send");
      checkPut(destination, "");
      if (replyTo != null) {
        checkPut(replyTo, ", which is the message's reply-to");
      }
    }
  }

  private void checkPut(Address address, String why) {
    String name = address.name();
    // An alias of this queue manager must not be a way round the authority of its queues.
    if (!catalog.isHere(Aliases.followManager(catalog, address.manager(), new ArrayList<>()))) {
      if (!has(Right.PUT, ObjectClass.QUEUE, List.of(address.manager()))) {
        require(Right.PUT, ObjectClass.RQMNAME, address.manager(), why);
      }
    } else if (address.kind() == Address.AddressKind.TOPIC && temporaries.find(name) == null) {
      checkTopic(Right.PUB, name, why);
    } else if (!Address.isTemporaryName(name)) {
      // A temporary name has 96 random bits, so whoever has been told one may reply to it.
      checkQueue(Right.PUT, Right.PUB, name, why);
    }
  }

  /** The name that is used counts, so an alias can grant less than its queue would. */
  private void checkQueue(Right right, Right ifTopic, String name, String why) {
    require(right, ObjectClass.QUEUE, name, why);
    Definition alias = catalog.findExactly(ObjectType.QALIAS, name);
    Definition target = alias == null ? null : Aliases.target(catalog, alias);
    if (target != null && !target.isBlank(Attribute.TOPICSTR)) {
      checkTopic(ifTopic, target.get(Attribute.TOPICSTR), why);
    }
  }

  private void checkTopic(Right right, String topic, String why) {
    TopicTree tree = catalog.topics();
    if (!has(right, ObjectClass.TOPIC, tree.namesAbove(topic))) {
      throw refuse(right, "topic " + topic + why);
    }
    if (right != Right.PUB) {
      for (String inner : tree.reachedBy(topic)) {
        if (!has(right, ObjectClass.TOPIC, tree.namesAbove(inner))) {
          throw refuse(right, "topic " + inner + ", which " + topic + " takes in");
        }
      }
    }
  }

  private void checkFirstUse(Address address) {
    if (catalog.createsOnFirstUse(address)) {
      if (!createsQueues) {
        throw Reason.UNKNOWN_OBJECT_NAME.because(
            "Queue %s is not defined on %s. Check its spelling, or define it with DEFINE QLOCAL('%1$s')"
                .formatted(address.name(), catalog.name()));
      }
      require(Right.CRT, ObjectClass.QUEUE, address.name(), ", which does not exist yet");
    }
  }

  /** For a consumer or a browser, when it opens and whenever authority changes. */
  public void checkRead(Source source, UUID connection) {
    Address address = source.address();
    if (source.mode() != Source.Mode.BROWSE) {
      checkNotReadOnly("consume");
    }
    Temporary temporary = temporaries.find(address.name());
    if (isUnrestricted() || (temporary != null && temporary.owner().equals(connection))) {
      checkFirstUse(address);
    } else if (address.kind() == Address.AddressKind.TOPIC && temporary == null) {
      checkTopic(Right.SUB, address.name(), "");
    } else if (!isCreator(address.name())) {
      Right right = source.mode() == Source.Mode.BROWSE ? Right.BROWSE : Right.GET;
      checkQueue(right, Right.SUB, address.name(), "");
      checkFirstUse(address);
    }
  }

  /** For joining, replacing or deleting a named subscription, which is null if it is new. */
  public void checkSubscription(@Nullable Subscription existing) {
    checkNotReadOnly("use a subscription");
    if (existing != null
        && !isUnrestricted()
        && !existing.clientIdentity().user().equals(identity.user())) {
      checkTopic(
          Right.RESUME, existing.source().address().name(), ", for another user's subscription");
    }
  }

  /** A backout would carry the creator's own messages to the model's BOQNAME. */
  public void checkCreateTemporary(Address destination, String model) {
    checkNotReadOnly("create a temporary destination");
    if (isUnrestricted() || destination.isTopic()) {
      return;
    }
    if (!model.isEmpty()) {
      require(Right.GET, ObjectClass.QUEUE, model, ", the model of a temporary queue");
    }
    String backoutQueue = temporaries.fromModel(model, destination.name()).get(Attribute.BOQNAME);
    if (!backoutQueue.isEmpty()) {
      checkPut(Address.queue(backoutQueue), ", the BOQNAME of the model queue");
    }
  }

  /** A queue from a PERMDYN model outlives its connection, and belongs to the user who made it. */
  public void checkDeleteTemporary(String name) {
    checkNotReadOnly("delete a temporary destination");
    if (!isUnrestricted() && catalog.find(QLOCAL, name) != null && !isCreator(name)) {
      require(Right.DLT, ObjectClass.QUEUE, name, "");
    }
  }

  private boolean isCreator(String queue) {
    Definition defined = Address.isTemporaryName(queue) ? catalog.find(QLOCAL, queue) : null;
    return defined != null
        && !identity.user().isEmpty()
        && defined.get(Attribute.CREATOR).equals(identity.user());
  }

  /** Whoever consumes from a queue may ask for its backout and dead-letter queues. */
  public void checkInquireQueue(String queue) {
    if (!has(Right.GET, ObjectClass.QUEUE, List.of(queue))) {
      require(Right.INQ, ObjectClass.QUEUE, queue, "");
    }
  }

  public void checkInquireProcess(String process) {
    require(Right.INQ, ObjectClass.PROCESS, process, "");
  }

  /** Whether it may see and complete an XA branch of a user, who is null if there is no branch. */
  public boolean mayActFor(@Nullable String user) {
    return user == null
        || user.equals(identity.user())
        || has(Right.ALTUSR, ObjectClass.QMGR, List.of(SELF));
  }

  /** Logs that a step of another user's XA branch was refused, since XA codes give no cause. */
  public void logRefusedBranch() {
    log(Right.ALTUSR, "the queue manager, for another user's XA branch");
  }

  private void require(Right right, ObjectClass target, String name, String why) {
    if (!has(right, target, List.of(name))) {
      String object =
          switch (target) {
            case QMGR -> "queue manager " + catalog.name();
            case RQMNAME -> "remote queue manager " + name;
            default -> target.name().toLowerCase(Locale.ROOT) + " " + name;
          };
      throw refuse(right, object + why);
    }
  }

  /** No object has a longer name, and matching one would be slow. */
  private boolean has(Right right, ObjectClass target, List<String> names) {
    return isUnrestricted()
        || ((!identity.isReadOnly() || READ_ONLY_RIGHTS.contains(right))
            && names.get(0).length() <= QLOCAL.maxNameLength()
            && authorityRecords.of(identity, target, names).contains(right));
  }

  private Refusal refuse(Right right, String object) {
    log(right, object);
    return Reason.NOT_AUTHORIZED.because(
        "No %s authority on %s. An administrator can grant it with SET AUTHREC"
            .formatted(right, object));
  }

  /** A client that keeps trying the same thing is logged once. */
  private void log(Right right, String object) {
    String line =
        "User '%s' has no %s authority on %.600s".formatted(identity.user(), right, object);
    if (logged.put(line, true)) {
      LOG.warn("{}", Reason.NOT_AUTHORIZED.because(line).forLog());
    }
  }
}
