open module io.postern.provider {
  requires transitive jakarta.messaging;
  requires transitive java.naming;
  requires transitive java.transaction.xa;
  requires static org.jspecify;
  requires io.postern.transport;
  requires org.slf4j;

  // For the Netty in io.postern.transport, an automatic module that cannot ask for it.
  requires jdk.unsupported;

  exports io.postern.activation;
  exports io.postern.jms;
  exports io.postern.jndi;

  uses io.postern.transport.net.EmbeddedManagers;
}
