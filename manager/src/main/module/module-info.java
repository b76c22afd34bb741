open module io.postern.manager {
  requires static org.jspecify;
  requires com.carrotsearch.hppc;
  requires io.postern.store;
  requires io.postern.transport;
  requires java.naming;
  requires jdk.management;
  requires org.slf4j;

  // For Chronicle and Netty, in automatic modules that cannot ask for them.
  requires java.management;
  requires java.sql;
  requires jdk.unsupported;

  exports io.postern.manager;

  uses io.postern.manager.core.Replica.Factory;
  uses io.postern.transport.net.ProtocolAdapter.Factory;

  provides io.postern.transport.net.EmbeddedManagers with
      io.postern.manager.internal.VmConnector;
}
