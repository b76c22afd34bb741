package io.postern.amqp.message;

import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.util.function.BooleanSupplier;
import org.apache.qpid.proton.Proton;
import org.apache.qpid.proton.amqp.messaging.Accepted;
import org.apache.qpid.proton.amqp.messaging.Source;
import org.apache.qpid.proton.amqp.messaging.Target;
import org.apache.qpid.proton.amqp.transport.DeliveryState;
import org.apache.qpid.proton.engine.Connection;
import org.apache.qpid.proton.engine.Delivery;
import org.apache.qpid.proton.engine.EndpointState;
import org.apache.qpid.proton.engine.Link;
import org.apache.qpid.proton.engine.Receiver;
import org.apache.qpid.proton.engine.Sender;
import org.apache.qpid.proton.engine.Session;
import org.apache.qpid.proton.engine.Transport;

/** A blocking AMQP client on Proton-J's engine, which sends and receives a delivery's own bytes. */
final class RawClient implements AutoCloseable {
  private final Socket socket;
  private final Transport transport = Proton.transport();
  private final Session session;
  private int links;

  RawClient(int port) throws IOException {
    socket = new Socket(InetAddress.getLoopbackAddress(), port);
    socket.setSoTimeout(60_000);
    socket.setTcpNoDelay(true);
    Connection connection = Proton.connection();
    connection.setContainer("raw");
    transport.bind(connection);
    connection.open();
    session = connection.session();
    session.open();
  }

  /** Returns the outcome. */
  DeliveryState send(String address, byte[] payload) throws IOException {
    Sender sender = session.sender("link" + ++links);
    Target target = new Target();
    target.setAddress(address);
    open(sender, new Source(), target);
    Delivery delivery = sender.delivery(new byte[] {1});
    sender.send(payload, 0, payload.length);
    sender.advance();
    runUntil(delivery::remotelySettled);
    delivery.settle();
    close(sender);
    return delivery.getRemoteState();
  }

  byte[] receive(String address) throws IOException {
    return receive(address, Accepted.getInstance());
  }

  byte[] receive(String address, DeliveryState outcome) throws IOException {
    Receiver receiver = session.receiver("link" + ++links);
    Source source = new Source();
    source.setAddress(address);
    open(receiver, source, new Target());
    receiver.flow(1);
    runUntil(() -> receiver.current() != null && !receiver.current().isPartial());
    Delivery delivery = receiver.current();
    byte[] payload = new byte[delivery.available()];
    receiver.recv(payload, 0, payload.length);
    delivery.disposition(outcome);
    runUntil(() -> true);
    delivery.settle();
    close(receiver);
    return payload;
  }

  private static void open(Link link, Source source, Target target) {
    link.setSource(source);
    link.setTarget(target);
    link.open();
  }

  private void close(Link link) throws IOException {
    link.close();
    runUntil(() -> link.getRemoteState() == EndpointState.CLOSED);
  }

  private void runUntil(BooleanSupplier condition) throws IOException {
    while (true) {
      while (transport.pending() > 0) {
        byte[] out = new byte[transport.pending()];
        transport.head().get(out);
        socket.getOutputStream().write(out);
        transport.pop(out.length);
      }
      if (condition.getAsBoolean()) {
        return;
      }
      ByteBuffer tail = transport.tail();
      byte[] in = new byte[tail.remaining()];
      int count = socket.getInputStream().read(in);
      if (count < 0) {
        throw new IOException("The queue manager closed the connection");
      }
      tail.put(in, 0, count);
      transport.process();
    }
  }

  @Override
  public void close() throws IOException {
    socket.close();
  }
}
