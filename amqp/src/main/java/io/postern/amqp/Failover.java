package io.postern.amqp;

import io.postern.transport.Refusal;
import io.postern.transport.frame.ManagerFrame.Replicas;
import java.util.List;
import java.util.Map;
import org.apache.qpid.protonj2.types.Symbol;
import org.apache.qpid.protonj2.types.transport.ConnectionError;
import org.apache.qpid.protonj2.types.transport.ErrorCondition;

/** Tells a client where the replicas of its queue manager are, in the forms that Qpid JMS reads. */
final class Failover {
  private Failover() {}

  /** The connection property that lists every replica. */
  static Map<Symbol, Object> serverList(Replicas group, boolean tls) {
    List<Map<Symbol, Object>> all =
        group.replicas().stream().map(address -> location(address, tls)).toList();
    return Map.of(Symbol.valueOf("failover-server-list"), all);
  }

  static ErrorCondition redirect(Replicas group, boolean tls, Refusal why) {
    return new ErrorCondition(
        ConnectionError.REDIRECT, Conditions.textOf(why), location(group.leader(), tls));
  }

  private static Map<Symbol, Object> location(String address, boolean tls) {
    int colon = address.lastIndexOf(':');
    String host = address.substring(0, colon);
    return Map.of(
        Symbol.valueOf("hostname"),
        host,
        Symbol.valueOf("network-host"),
        host,
        Symbol.valueOf("port"),
        Integer.valueOf(address.substring(colon + 1)),
        Symbol.valueOf("scheme"),
        tls ? "amqps" : "amqp");
  }
}
