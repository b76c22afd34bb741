package io.postern.activation;

import io.postern.jms.error.Errors;
import io.postern.jms.session.JmsConnection;
import io.postern.transport.frame.ConnectionFrame.InquireProcess;
import io.postern.transport.frame.ManagerFrame;
import io.postern.transport.message.TriggerMessage;
import jakarta.jms.Connection;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.Session;

/** A trigger message: a queue has messages and needs its program. Any thread may call it. */
public final class Trigger {
  private final JmsConnection connection;
  private final String queue;
  private final String process;
  private final String data;
  private final String manager;

  Trigger(JmsConnection connection, Message message) throws JMSException {
    this.connection = connection;
    queue = message.getStringProperty(TriggerMessage.QUEUE);
    process = message.getStringProperty(TriggerMessage.PROCESS);
    data = message.getStringProperty(TriggerMessage.DATA);
    manager = message.getStringProperty(TriggerMessage.MANAGER);
  }

  /** The name of the queue that has messages. */
  public String queue() {
    return queue;
  }

  /** The queue's PROCESS. */
  public String process() {
    return process;
  }

  /** The queue's TRIGDATA. */
  public String data() {
    return data;
  }

  /** The name of the queue manager. */
  public String manager() {
    return manager;
  }

  /** The queue manager's URL, without options or credentials. */
  public String url() {
    return connection.client().settings().url().toString();
  }

  /** The monitor's connection, for more sessions. It is the monitor's to close. */
  public Connection connection() {
    return connection;
  }

  /** Asks the queue manager for the definition of the queue's process. */
  public ProcessDefinition definition() throws JMSException {
    return definition(process);
  }

  /**
   * Asks the queue manager for the definition of any process.
   *
   * @throws jakarta.jms.InvalidDestinationException if there is none
   */
  public ProcessDefinition definition(String name) throws JMSException {
    var stored =
        (ManagerFrame.ProcessAttributes)
            Errors.get(
                () -> connection.client().call(request -> new InquireProcess(request, name)));
    return new ProcessDefinition(
        name,
        stored.applicationType(),
        stored.applicationId(),
        stored.userData(),
        stored.environmentData());
  }

  /** Backs out or dead-letters messages of the queue, in the transactions of a session. */
  public Rejects rejects(Session session) {
    return new Rejects(connection, session, queue);
  }
}
