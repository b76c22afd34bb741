package io.postern.server;

import static io.postern.server.messages.OperatorConnection.REQUEST;

import io.postern.server.messages.OperatorConnection;
import io.postern.transport.frame.ConnectionFrame.Administer;
import io.postern.transport.frame.ConnectionFrame.InquireStatus;
import io.postern.transport.frame.ManagerFrame.StatusTable;
import io.postern.transport.frame.ManagerFrame.Transcript;

/** Runs MQSC and status requests, one at a time, on a connection that it owns. */
record AdminConnection(OperatorConnection connection) implements AutoCloseable {
  /** What a script printed, apart from its last line, which has the counts. */
  record ScriptOutput(String body, String counts, int failures) {}

  String manager() {
    return connection.manager();
  }

  ScriptOutput run(String script) {
    Transcript transcript = connection.call(new Administer(REQUEST, script), Transcript.class);
    String text = transcript.text();
    int lastLine = text.lastIndexOf('\n', text.length() - 2) + 1;
    return new ScriptOutput(
        text.substring(0, lastLine), text.substring(lastLine), transcript.failures());
  }

  /** The table of QSTATUS, CHSTATUS or CONN. */
  StatusTable status(String subject) {
    return connection.call(new InquireStatus(REQUEST, subject), StatusTable.class);
  }

  @Override
  public void close() {
    connection.close();
  }
}
