package io.postern.manager.internal;

import io.postern.manager.DataFolder;
import io.postern.manager.QueueManager;
import io.postern.manager.core.Core;
import io.postern.manager.core.CoreLoop;
import io.postern.manager.definition.Attribute;
import io.postern.manager.definition.Choices.ChannelType;
import io.postern.manager.definition.ObjectType;
import io.postern.manager.state.DurableState;
import io.postern.transport.net.EmbeddedManagers;
import io.postern.transport.net.Transport;
import io.postern.transport.net.Url;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Function;

/**
 * Serves {@code vm://NAME?data=DIR&mqsc=FILE}. A queue manager that a URL started stops again when
 * it has been unused for a moment, unless it has sender channels or non-persistent messages.
 */
public final class VmConnector implements EmbeddedManagers {
  private static final int LINGER_MS = 2000;

  /** Guards starting and stopping, so that no transport is opened to one that is about to stop. */
  private static final Object LOCK = new Object();

  /** For {@link java.util.ServiceLoader}. */
  public VmConnector() {}

  @Override
  public Transport connect(Url url, Function<Transport, Transport.Listener> listeners)
      throws IOException {
    synchronized (LOCK) {
      return findOrStart(url).unwrap(CoreLoop.class).connect(listeners);
    }
  }

  private static QueueManager findOrStart(Url url) throws IOException {
    String data = url.options().get("data");
    List<QueueManager> running =
        QueueManager.findAll(url.authority()).stream()
            .filter(one -> data == null || one.dataFolder().equals(new DataFolder(Path.of(data))))
            .toList();
    if (running.size() > 1) {
      throw new IOException(
          "Several queue managers in this JVM are named " + url.authority() + ". Add ?data=DIR");
    }
    if (!running.isEmpty()) {
      return running.get(0);
    }
    try {
      QueueManager.Builder builder = QueueManager.builder(url.authority());
      if (data != null) {
        builder.data(Path.of(data));
      }
      String script = url.options().get("mqsc");
      if (script != null) {
        builder.mqsc(Files.readString(Path.of(script)));
      }
      QueueManager manager = builder.start();
      manager
          .unwrap(CoreLoop.class)
          .whenIdle(
              LINGER_MS, () -> new Thread(() -> stopIfUnused(manager), "postern-closer").start());
      return manager;
    } catch (IllegalArgumentException e) {
      throw new IOException("Cannot start " + url + ": " + e.getMessage(), e);
    }
  }

  private static void stopIfUnused(QueueManager manager) {
    synchronized (LOCK) {
      CoreLoop loop = manager.unwrap(CoreLoop.class);
      if (!loop.stopped().isDone()
          && loop.<Boolean>ask((core, answer) -> answer.accept(loop.isIdle() && canStop(core)))) {
        manager.close();
      }
    }
  }

  /** False while there is a sender channel, or a message that a stop would lose. */
  private static boolean canStop(Core core) {
    DurableState state = core.log().state();
    return state.takenSlots().allMatch(state.messages()::isDurable)
        && core.catalog().all(ObjectType.CHANNEL).stream()
            .noneMatch(channel -> channel.get(Attribute.CHLTYPE) == ChannelType.SDR);
  }
}
