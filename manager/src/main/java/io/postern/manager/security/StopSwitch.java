package io.postern.manager.security;

import io.postern.transport.Printable;
import io.postern.transport.Reason;
import io.postern.transport.Refusal;
import io.postern.transport.frame.ConnectionFrame.Hello;
import io.postern.transport.frame.ManagerFrame.Done;
import io.postern.transport.frame.ManagerFrame.Refused;
import io.postern.transport.net.Transport;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Lets an administrator stop the process, with a {@link Hello#STOP}. Any thread may call it. */
public final class StopSwitch {
  private static final Logger LOG = LoggerFactory.getLogger(StopSwitch.class);

  private volatile @Nullable Runnable stop;

  /** Sets what stops the process. It may be run on the event loop, and must not wait. */
  public void connect(Runnable action) {
    stop = action;
  }

  /** Answers a caller who has been admitted, and closes its transport. */
  public void request(Transport transport, Hello hello, Identity caller) {
    Runnable action = stop;
    if (!caller.administers()) {
      refuse(
          transport,
          hello,
          Reason.NOT_AUTHORIZED.because(
              "Stopping needs the token in the data folder, or a user with ADMIN(YES)"));
    } else if (action == null) {
      refuse(
          transport,
          hello,
          Reason.Q_MGR_NOT_AVAILABLE.because(
              "This queue manager is still starting, or is part of another program, which must stop it"));
    } else {
      LOG.info("By {}: stopping, from {}", Printable.of(caller.user()), transport.peer());
      transport.write(new Done(hello.request()));
      transport.close();
      action.run();
    }
  }

  /** Logs a caller in at a replica that has no core, and then answers it. */
  public void request(Transport transport, Hello hello, FollowerLogins logins) {
    logins.admit(
        transport,
        hello,
        caller -> request(transport, hello, caller),
        why -> refuse(transport, hello, why));
  }

  private static void refuse(Transport transport, Hello hello, Refusal why) {
    LOG.warn("Refused a stop from {}: {}", transport.peer(), why.forLog());
    transport.write(Refused.of(hello.request(), why));
    transport.close();
  }
}
