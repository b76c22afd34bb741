package io.postern.manager.admin;

import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import io.postern.manager.MqscException;
import io.postern.manager.QueueManager;
import java.io.IOException;
import java.nio.file.Path;
import org.assertj.core.api.ThrowableAssertAlternative;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** Gives each test a queue manager of its own, on a loopback port. */
abstract class Managed {
  @TempDir Path folder;
  QueueManager manager;

  @BeforeEach
  void start() throws IOException {
    manager = builder().start();
  }

  @AfterEach
  void stop() {
    manager.close();
  }

  QueueManager.Builder builder() {
    return QueueManager.builder("ADMIN").data(folder.resolve("admin")).listen(0);
  }

  void restartWith(String script) throws IOException {
    manager.close();
    manager = builder().mqsc(script).start();
  }

  String mqsc(String script) {
    return manager.mqsc(script);
  }

  ThrowableAssertAlternative<MqscException> assertFails(String script) {
    return assertThatExceptionOfType(MqscException.class).isThrownBy(() -> mqsc(script));
  }
}
