package io.postern.jms.client.protocol;

import io.postern.jms.client.protocol.ClientCommand.IfLost;
import io.postern.transport.Reason;
import io.postern.transport.frame.ConnectionFrame.CreateTemporary;
import io.postern.transport.frame.ConnectionFrame.DeleteTemporary;
import io.postern.transport.frame.ManagerFrame.Done;
import io.postern.transport.message.Address;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** The temporary destinations of a connection. */
public final class TemporaryDestinations {
  /** Leaves room for a count within the 48 characters of a queue's name. */
  private static final int RANDOM_DIGITS = 24;

  private final Outbound outbound;
  private final DestinationCache destinations;
  private final String model;
  private final String ownPrefix;
  private final Map<String, Address> live = new HashMap<>();
  private final AtomicLong count = new AtomicLong();

  TemporaryDestinations(
      Outbound outbound, DestinationCache destinations, UUID random, String model) {
    this.outbound = outbound;
    this.destinations = destinations;
    this.model = model;
    String digits = random.toString().replace("-", "").toUpperCase(Locale.ROOT);
    ownPrefix = Address.TEMPORARY_PREFIX + digits.substring(0, RANDOM_DIGITS) + ".";
  }

  public List<Address> live() {
    return List.copyOf(live.values());
  }

  /** Makes up a name, at any time. */
  public Address newAddress(Address.AddressKind kind) {
    return new Address(kind, ownPrefix + count.incrementAndGet(), "");
  }

  public ClientCommand create(Address address) {
    Consumer<Done> keep = done -> live.put(address.name(), address);
    return new ClientCommand(null, IfLost.REPEAT, () -> askFor(address).on(Done.class, keep));
  }

  /** Reclaims a destination on a new transport, or creates it again if it is gone. */
  public Request reclaim(Address address) {
    return live.containsKey(address.name()) ? askFor(address) : Request.NONE;
  }

  private Request askFor(Address address) {
    return outbound.ask(
        request -> new CreateTemporary(request, address, address.isTopic() ? "" : model));
  }

  public Request delete(Address address, Provider provider) {
    Address own = live.get(address.name());
    if (own == null) {
      return Request.NONE;
    }
    Supplier<Request> write = () -> outbound.ask(request -> new DeleteTemporary(request, own));
    Request deletion = provider.submit(new ClientCommand(null, IfLost.REPEAT_REMOVAL, write));
    deletion.on(Done.class, done -> live.remove(own.name()));
    return deletion.on(Done.class, done -> destinations.invalidate());
  }

  /** Throws, at any time, if the destination is a temporary one of another connection. */
  public void checkOwn(Address address, String action) {
    if (address.isTemporary() && !address.name().startsWith(ownPrefix)) {
      throw Reason.OPTION_NOT_VALID_FOR_TYPE.because(
          "Only the connection that created " + address + " may " + action + " it");
    }
  }

  public void checkNotDeleted(Address address) {
    if (address.name().startsWith(ownPrefix) && !live.containsKey(address.name())) {
      throw Reason.UNKNOWN_OBJECT_NAME.because(address + " has been deleted. Create another");
    }
  }
}
