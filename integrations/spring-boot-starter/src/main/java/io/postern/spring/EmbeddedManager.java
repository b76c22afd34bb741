package io.postern.spring;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.postern.manager.QueueManager;
import java.io.IOException;
import java.net.URLEncoder;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.core.io.Resource;
import org.springframework.util.FileSystemUtils;

/** The queue manager inside an application. It lives as long as the context. */
final class EmbeddedManager implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(EmbeddedManager.class);

  private final QueueManager manager;
  private final @Nullable Path temporary;

  EmbeddedManager(PosternProperties.Embedded settings) throws IOException {
    QueueManager.Builder builder = QueueManager.builder(settings.name());
    if (settings.mqsc() != null) {
      builder.mqsc(read(settings.mqsc()));
    }
    if (settings.port() != null) {
      builder.listen(settings.port());
    }
    temporary = settings.temporary() ? Files.createTempDirectory("postern-spring-") : null;
    Path data = temporary != null ? temporary : settings.data();
    if (data != null) {
      builder.data(data);
    }
    try {
      manager = builder.start();
    } catch (IOException | RuntimeException e) {
      FileSystemUtils.deleteRecursively(temporary);
      throw e;
    }
    LOG.info(
        "postern.url is not set, so queue manager {} runs in this JVM, at {}, with its data in {}",
        manager.name(),
        manager.url(),
        manager.dataFolder().path());
  }

  private static String read(Resource file) throws IOException {
    try {
      return UTF_8.newDecoder().decode(ByteBuffer.wrap(file.getContentAsByteArray())).toString();
    } catch (CharacterCodingException e) {
      throw new IOException(file.getDescription() + " is not UTF-8 text. Save it as UTF-8", e);
    }
  }

  QueueManager manager() {
    return manager;
  }

  /** The data folder distinguishes queue managers of the same name in other contexts. */
  String url() {
    String folder = URLEncoder.encode(manager.dataFolder().path().toString(), UTF_8);
    return "vm://" + manager.name() + "?data=" + folder.replace("+", "%20");
  }

  @Override
  public void close() throws IOException {
    manager.close();
    FileSystemUtils.deleteRecursively(temporary);
  }
}
