package io.postern.manager.admin;

import io.postern.manager.session.Administration;
import io.postern.manager.session.Connections;
import io.postern.manager.session.Services;
import io.postern.manager.turn.Host;
import java.util.function.Consumer;

/** Runs MQSC scripts. Owned by the core's thread. */
public final class Mqsc implements Administration {
  public Mqsc(Services services, Connections connections, Host host) {}

  @Override
  public void run(String script, String user, Consumer<Result> done) {
    done.accept(new Result("This build runs no MQSC commands", 1));
  }
}
