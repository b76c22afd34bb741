package io.postern.tck;

import java.io.IOException;
import java.util.Properties;
import javax.naming.Context;
import javax.naming.InitialContext;
import javax.naming.NamingException;
import org.objectweb.jtests.jms.admin.Admin;

/** Administers a queue manager for the JORAM suite, which makes one of these for each test. */
public final class JoramAdmin implements Admin {
  private final Properties jndi = new Properties();
  private ScratchManager scratch;

  @Override
  public String getName() {
    return "Postern";
  }

  @Override
  public void startServer() throws IOException {
    scratch = ScratchManager.start("");
  }

  @Override
  public void stopServer() throws IOException {
    scratch.close();
  }

  @Override
  public void start() {
    jndi.setProperty(Context.INITIAL_CONTEXT_FACTORY, Client.chosen().contextFactory());
  }

  @Override
  public void stop() {
    jndi.clear();
  }

  @Override
  public Context createContext() throws NamingException {
    return new InitialContext(jndi);
  }

  @Override
  public void createConnectionFactory(String name) {
    jndi.setProperty("connectionFactory." + name, scratch.url());
  }

  @Override
  public void createQueueConnectionFactory(String name) {
    createConnectionFactory(name);
  }

  @Override
  public void createTopicConnectionFactory(String name) {
    createConnectionFactory(name);
  }

  @Override
  public void createQueue(String name) {
    scratch.manager().mqsc("DEFINE QLOCAL('" + name + "')");
    jndi.setProperty("queue." + name, name);
  }

  @Override
  public void createTopic(String name) {
    jndi.setProperty("topic." + name, name);
  }

  @Override
  public void deleteConnectionFactory(String name) {
    jndi.remove("connectionFactory." + name);
  }

  @Override
  public void deleteQueueConnectionFactory(String name) {
    deleteConnectionFactory(name);
  }

  @Override
  public void deleteTopicConnectionFactory(String name) {
    deleteConnectionFactory(name);
  }

  @Override
  public void deleteQueue(String name) {
    scratch.manager().mqsc("DELETE QLOCAL('" + name + "') PURGE");
    jndi.remove("queue." + name);
  }

  @Override
  public void deleteTopic(String name) {
    jndi.remove("topic." + name);
  }
}
