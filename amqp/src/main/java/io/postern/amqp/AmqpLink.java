package io.postern.amqp;

import io.postern.transport.Refusal;
import io.postern.transport.frame.ConnectionFrame.CreateTemporary;
import io.postern.transport.frame.ConnectionFrame.DeleteTemporary;
import io.postern.transport.message.Address;
import org.apache.qpid.protonj2.engine.Link;
import org.apache.qpid.protonj2.types.transport.ErrorCondition;
import org.jspecify.annotations.Nullable;

/**
 * The life cycle of a link: an attach that waits for the core, and a detach by either end. It also
 * owns the temporary destination that a dynamic terminus asks for.
 *
 * <p>Owned by the socket's event loop.
 */
abstract class AmqpLink {
  private final ConnectionScope scope;
  private final AmqpSession session;
  private final Link<?> link;
  private final Opening opening;
  private @Nullable Address temporary;
  private boolean open;

  /** It does no more work, though the client may not know that yet. */
  private boolean stopped;

  /** Its session has ended, so nothing more can be said about it. */
  private boolean abandoned;

  AmqpLink(ConnectionScope scope, AmqpSession session, Link<?> link) {
    this.scope = scope;
    this.session = session;
    this.link = link;
    opening = new Opening(scope.core());
  }

  /** Asks the core for what the client wants, and ends in {@link #open} or {@link #close}. */
  abstract void start();

  /** Ends its work in the core, and drops what it holds. It is called once, however far it got. */
  abstract void stopWork(boolean byClient);

  /** Settles, in the engine, the deliveries that will never get an outcome. */
  void settleAll() {}

  /** Section 2.7.6: deliveries outlive a mere detach, unless their sender settles them. */
  void endLiveDeliveries() {}

  /** Deletes what lasts until the client closes the link, rather than detaching it. */
  void deleteDurable(CoreClient.Answer then) {
    then.answered(null);
  }

  final void attach() {
    link.detachHandler(detached -> detached(false));
    link.closeHandler(closed -> detached(true));
    try {
      start();
    } catch (Refusal refusal) {
      close(Conditions.of(refusal));
    }
  }

  final boolean isOpen() {
    return open && !stopped;
  }

  /** Continues an attach after the core's answer, unless that is a refusal or comes too late. */
  final CoreClient.Answer ifGranted(Runnable next) {
    return opening.await(
        refusal -> {
          if (refusal != null) {
            close(Conditions.of(refusal));
          } else if (!stopped) {
            next.run();
          }
        });
  }

  final void createTemporary(Address address, Runnable next) {
    temporary = address;
    scope.core().ask(request -> new CreateTemporary(request, address, ""), ifGranted(next));
  }

  /** Answers the attach. Its termini have been set. */
  final void open() {
    open = true;
    link.open();
  }

  /** Refuses the attach, or ends the link from this side. */
  final void close(ErrorCondition error) {
    if (!stopped) {
      stopAndSettle(false);
      deleteTemporary(ignored -> {});
      link.setCondition(error);
      link.close();
    }
  }

  /**
   * The client's detach has come, and the engine has not seen it yet.
   *
   * @param suspends whether it neither closes the link nor has an error
   */
  final void prepareForDetach(boolean suspends) {
    if (!stopped) {
      if (suspends) {
        endLiveDeliveries();
      }
      stopAndSettle(true);
    }
  }

  private void stop(boolean byClient) {
    stopped = true;
    opening.abandon();
    stopWork(byClient);
  }

  /** Does what the engine no longer allows once either end has detached. */
  private void stopAndSettle(boolean byClient) {
    stop(byClient);
    // If it was not open, its lack of a terminus tells the client that the attach has failed.
    link.open();
    scope.engine().dispositions().silently(this::settleAll);
  }

  private void detached(boolean closed) {
    if (!link.isLocallyOpen() || abandoned) {
      session.remove(this);
    } else if (closed && open && temporary == null) {
      deleteDurable(refusal -> answerDetach(true, refusal));
    } else {
      deleteTemporary(refusal -> answerDetach(closed, refusal));
    }
  }

  private void answerDetach(boolean closed, @Nullable Refusal refusal) {
    if (!abandoned) {
      if (refusal != null) {
        link.setCondition(Conditions.of(refusal));
      }
      if (closed) {
        link.close();
      } else {
        link.detach();
      }
    }
    session.remove(this);
  }

  private void deleteTemporary(CoreClient.Answer then) {
    Address address = temporary;
    temporary = null;
    if (address == null) {
      then.answered(null);
    } else {
      scope.core().ask(request -> new DeleteTemporary(request, address), then);
    }
  }

  /** Its session or connection is ending. */
  final void abandon(boolean byClient) {
    abandoned = true;
    if (!stopped) {
      stop(byClient);
      deleteTemporary(ignored -> {});
    }
  }
}
