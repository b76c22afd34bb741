package io.postern.server.messages;

import io.postern.jms.PosternConnectionFactory;
import io.postern.manager.QueueManager;
import io.postern.manager.security.Identity;
import io.postern.transport.frame.ConnectionFrame.Hello;
import io.postern.transport.frame.ListedMessage;
import io.postern.transport.frame.MessageSelection;
import io.postern.transport.net.Url;
import jakarta.jms.JMSContext;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** Gives each test a queue manager on a loopback port, and an administrator's connection to it. */
abstract class Operated {
  static final long NO_LIMIT = Long.MAX_VALUE;

  @TempDir Path folder;
  QueueManager manager;
  MessageOperations operations;
  JMSContext jms;
  private final List<OperatorConnection> connections = new ArrayList<>();

  @BeforeEach
  void start() throws IOException {
    manager =
        QueueManager.builder("QM1")
            .data(folder.resolve("data"))
            .mqsc("DEFINE QLOCAL(IN) BOTHRESH(1)\nDEFINE QLOCAL(OUT) BOTHRESH(1)")
            .listen(0)
            .start();
    operations = logIn(Identity.TOKEN_USER, manager.dataFolder().access().orElseThrow().token());
    jms = new PosternConnectionFactory(manager.url()).createContext(JMSContext.SESSION_TRANSACTED);
  }

  @AfterEach
  void stop() {
    jms.close();
    connections.forEach(OperatorConnection::close);
    manager.close();
  }

  MessageOperations logIn(String user, String password) {
    OperatorConnection connection =
        OperatorConnection.open(Url.parse(manager.url()), user, password, Hello.MESSAGE_TOOL);
    connections.add(connection);
    return connection.messages();
  }

  void send(String queue, String... texts) {
    for (String text : texts) {
      jms.createProducer().send(jms.createQueue(queue), text);
    }
    jms.commit();
  }

  List<ListedMessage> list(MessageSelection selection) {
    List<ListedMessage> all = new ArrayList<>();
    operations.forEachPage(selection, NO_LIMIT, 100, page -> all.addAll(page.messages()));
    return all;
  }

  List<Object> texts(MessageSelection selection) {
    return list(selection).stream().map(one -> MessageView.of(one, 100).get("body")).toList();
  }

  List<Object> textsOn(String queue) {
    return texts(MessageSelection.ofQueue(queue));
  }
}
