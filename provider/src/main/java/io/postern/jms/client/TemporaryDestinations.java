package io.postern.jms.client;

import io.postern.transport.Reason;
import io.postern.transport.frame.ConnectionFrame.CreateTemporary;
import io.postern.transport.frame.ConnectionFrame.DeleteTemporary;
import io.postern.transport.frame.Frame;
import io.postern.transport.frame.ManagerFrame.Done;
import io.postern.transport.frame.ManagerFrame.Refused;
import io.postern.transport.message.Address;
import jakarta.jms.JMSException;
import java.util.Locale;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The temporary destinations of a connection. Any thread may call it. */
public final class TemporaryDestinations {
  private static final Logger LOG = LoggerFactory.getLogger(TemporaryDestinations.class);

  /** Leaves room for a count within the 48 characters of a queue's name. */
  private static final int RANDOM_DIGITS = 24;

  private final ClientConnection client;
  private final String ownPrefix = newPrefix();
  private final AtomicLong count = new AtomicLong();
  private final Map<String, Address> live = new ConcurrentHashMap<>();

  TemporaryDestinations(ClientConnection client) {
    this.client = client;
  }

  private static String newPrefix() {
    String digits = UUID.randomUUID().toString().replace("-", "").toUpperCase(Locale.ROOT);
    return Address.TEMPORARY_PREFIX + digits.substring(0, RANDOM_DIGITS) + ".";
  }

  public Address create(Address.AddressKind kind) throws JMSException {
    Address address = new Address(kind, ownPrefix + count.incrementAndGet(), "");
    client.calls.call(
        request -> creation(request, address),
        answered -> {
          if (answered.answer() instanceof Done) {
            live.put(address.name(), address);
          }
        });
    return address;
  }

  private Frame creation(int request, Address address) {
    String model = address.isTopic() ? "" : client.settings().temporaryModel();
    return new CreateTemporary(request, address, model);
  }

  public void delete(Address address) throws JMSException {
    checkOwn(address, "delete");
    Address own = live.get(address.name());
    if (own == null || !client.isAlive()) {
      return;
    }
    client.calls.remove(request -> new DeleteTemporary(request, own));
    synchronized (client.lock) {
      live.remove(own.name());
      client.destinations().invalidate();
    }
  }

  /** Throws if the destination is a temporary one of another connection. */
  void checkOwn(Address address, String action) throws JMSException {
    if (address.isTemporary() && !address.name().startsWith(ownPrefix)) {
      throw Errors.of(
          Reason.OPTION_NOT_VALID_FOR_TYPE.because(
              "Only the connection that created " + address + " may " + action + " it"));
    }
  }

  void checkNotDeleted(Address address) throws JMSException {
    if (address.name().startsWith(ownPrefix) && !live.containsKey(address.name())) {
      throw Errors.of(
          Reason.UNKNOWN_OBJECT_NAME.because(address + " has been deleted. Create another"));
    }
  }

  /** Reclaims each destination after a reconnection, or creates it again if it is gone. */
  void restore() {
    live.values().forEach(this::restore);
  }

  private void restore(Address address) {
    if (client.isConnected() && live.containsKey(address.name())) {
      client.write(
          creation(client.requests.open(answered -> restored(address, answered)).number, address));
    }
  }

  private void restored(Address address, PendingRequest request) {
    if (request.answer() instanceof Refused refused) {
      LOG.warn("Cannot restore {}: {}", address, refused.text());
      if (refused.reason().category() == Reason.Category.RESOURCE) {
        client.schedule(() -> restore(address), ClientConnection.RETRY_MS);
      }
    }
  }
}
