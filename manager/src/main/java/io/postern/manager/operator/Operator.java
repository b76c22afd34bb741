package io.postern.manager.operator;

import io.postern.manager.security.Permissions;
import io.postern.transport.Reason;
import io.postern.transport.frame.MessageSelection;
import io.postern.transport.frame.Source;
import io.postern.transport.message.Address;
import io.postern.transport.message.TriggerMessage;
import java.util.UUID;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Who asks for an operation on messages, and the authority that each part of it needs.
 *
 * @param permissions null for the program that holds the queue manager, which may do anything
 * @param present false once nobody waits for the answer, which ends a long operation
 */
public record Operator(String user, @Nullable Permissions permissions, BooleanSupplier present) {
  /** The owner of no temporary queue. */
  private static final UUID NO_CONNECTION = new UUID(0, 0);

  boolean administers() {
    return permissions == null || permissions.identity().administers();
  }

  void checkAdministers(String action) {
    if (!administers()) {
      throw Reason.NOT_AUTHORIZED.because("Only a user with ADMIN(YES) may " + action);
    }
  }

  void checkSee(MessageSelection selection) {
    if (selection.subscription()) {
      checkAdministers("see the messages of a subscription");
    } else if (permissions != null) {
      permissions.checkBrowse(selection.name());
    }
  }

  void checkRemove(MessageSelection selection) {
    if (selection.subscription() || Address.isTemporaryName(selection.name())) {
      checkAdministers("remove messages from a subscription or a temporary queue");
    } else if (permissions != null) {
      permissions.checkRead(Source.consuming(Address.queue(selection.name()), ""), NO_CONNECTION);
    }
  }

  void checkPut(Address target, @Nullable Address replyTo) {
    if (permissions != null) {
      permissions.checkForward(target, replyTo);
    }
  }

  /** A message keeps its sender's name, which a receiver may trust. */
  void checkPutAs(String sender) {
    if (sender.equals(TriggerMessage.MANAGER_USER)) {
      throw Reason.NOT_AUTHORIZED.because("Only the queue manager can send a trigger message");
    }
    if (!sender.equals(user)) {
      checkAdministers("move the messages of another user");
    }
  }
}
