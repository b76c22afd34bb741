package io.postern.manager.admin;

import io.postern.manager.session.Administration;
import io.postern.manager.session.Connections;
import io.postern.manager.session.Services;
import io.postern.manager.turn.Host;
import io.postern.manager.turn.Scheduler;
import java.util.function.Consumer;

/** Runs MQSC scripts. Owned by the core's thread. */
public final class Mqsc implements Administration {
  private final Scheduler scheduler;
  private final Commands commands = new Commands();

  public Mqsc(Services services, Connections connections, Host host) {
    scheduler = services.scheduler();
    new Defining(services, host).addTo(commands);
    new Deleting(services).addTo(commands);
    new Displaying(new Inventory(services, connections)).addTo(commands);
    new Dumping(services.catalog()).addTo(commands);
    new ChannelControl(services).addTo(commands);
    new Interventions(services, connections).addTo(commands);
  }

  @Override
  public void run(String script, String user, Consumer<Result> done) {
    new Run(commands, scheduler, script, new Transcript(user, false), done).proceed();
  }

  /**
   * Runs the script that is applied at every start. It discards no message, and what an earlier
   * start has left is no error.
   */
  public void runAtStart(String script, Consumer<Result> done) {
    Transcript transcript = new Transcript("the start-up script", true);
    new Run(commands, scheduler, script, transcript, done).proceed();
  }
}
