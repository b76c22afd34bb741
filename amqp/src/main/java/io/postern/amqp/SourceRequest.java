package io.postern.amqp;

import io.postern.transport.Reason;
import io.postern.transport.frame.Source;
import io.postern.transport.frame.Source.Mode;
import io.postern.transport.message.Address;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.apache.qpid.protonj2.engine.Sender;
import org.apache.qpid.protonj2.types.DescribedType;
import org.apache.qpid.protonj2.types.Symbol;
import org.apache.qpid.protonj2.types.UnknownDescribedType;
import org.apache.qpid.protonj2.types.UnsignedLong;
import org.apache.qpid.protonj2.types.messaging.Accepted;
import org.apache.qpid.protonj2.types.messaging.Modified;
import org.apache.qpid.protonj2.types.messaging.Rejected;
import org.apache.qpid.protonj2.types.messaging.Released;
import org.apache.qpid.protonj2.types.messaging.TerminusDurability;
import org.apache.qpid.protonj2.types.messaging.TerminusExpiryPolicy;
import org.apache.qpid.protonj2.types.transport.DeliveryState;
import org.jspecify.annotations.Nullable;

/**
 * What a receiving client asks for in its attach.
 *
 * @param source what the core is asked for
 * @param answer the source that the client is told it has
 * @param global whether its subscription is named without the container id
 * @param defaultOutcome for a delivery that is settled with none
 */
record SourceRequest(
    Source source,
    org.apache.qpid.protonj2.types.messaging.Source answer,
    boolean global,
    DeliveryState defaultOutcome) {
  private static final Symbol COPY = Symbol.valueOf("copy");
  private static final Set<Object> SELECTOR =
      Set.of(
          UnsignedLong.valueOf(0x0000468C00000004L),
          Symbol.valueOf("apache.org:selector-filter:string"));
  private static final Set<Object> NO_LOCAL =
      Set.of(
          UnsignedLong.valueOf(0x0000468C00000003L),
          Symbol.valueOf("apache.org:no-local-filter:list"));

  static SourceRequest of(Sender link) {
    var asked = link.getRemoteSource();
    if (asked == null) {
      return ofExisting(link);
    }
    var answer = Termini.echo(asked);
    Address address;
    if (asked.isDynamic()) {
      address = Termini.newTemporary(asked.getCapabilities());
      answer.setAddress(address.name());
    } else {
      address =
          Termini.addressOf(Objects.toString(asked.getAddress(), ""), asked.getCapabilities());
    }
    boolean shared = Termini.has(asked.getCapabilities(), Termini.SHARED);
    boolean durable = asked.getDurable() != null && asked.getDurable() != TerminusDurability.NONE;
    Mode mode = modeOf(address, shared, durable, COPY.equals(asked.getDistributionMode()));
    if (mode == Mode.DURABLE || mode == Mode.SHARED_DURABLE) {
      answer.setDurable(asked.getDurable()).setExpiryPolicy(TerminusExpiryPolicy.NEVER);
    }
    if (mode == Mode.BROWSE || address.isTopic()) {
      answer.setDistributionMode(COPY);
    }
    Map<Symbol, Object> filters = new HashMap<>();
    Objects.requireNonNullElse(asked.getFilter(), Map.<Symbol, Object>of())
        .forEach((name, filter) -> filters.put(name, checkedFilter(name, filter)));
    answer.setFilter(filters.isEmpty() ? null : filters);
    String name = mode == Mode.CONSUME || mode == Mode.BROWSE ? "" : subscriptionOf(link, shared);
    boolean noLocal = !valuesOf(filters, NO_LOCAL).isEmpty();
    DeliveryState fallback = defaultOutcomeOf(asked.getDefaultOutcome());
    answer.setDefaultOutcome((org.apache.qpid.protonj2.types.messaging.Outcome) fallback);
    return new SourceRequest(
        new Source(address, mode, selectorOf(filters), name, noLocal),
        answer,
        Termini.has(asked.getCapabilities(), Termini.GLOBAL),
        fallback);
  }

  /** With no source, a client resumes the subscription that the link names, or will delete it. */
  private static SourceRequest ofExisting(Sender link) {
    Symbol[] desired = link.getRemoteDesiredCapabilities();
    String name = subscriptionOf(link, Termini.has(desired, Termini.SHARED));
    var answer =
        new org.apache.qpid.protonj2.types.messaging.Source()
            .setDurable(TerminusDurability.UNSETTLED_STATE)
            .setExpiryPolicy(TerminusExpiryPolicy.NEVER)
            .setCapabilities(Termini.symbols(Termini.TOPIC));
    return new SourceRequest(
        Source.existing(name),
        answer,
        Termini.has(desired, Termini.GLOBAL),
        defaultOutcomeOf(null));
  }

  boolean isDurable() {
    return source.mode() == Mode.DURABLE || source.mode() == Mode.SHARED_DURABLE;
  }

  boolean browses() {
    return source.mode() == Mode.BROWSE;
  }

  private static Mode modeOf(Address address, boolean shared, boolean durable, boolean copies) {
    if (!address.isTopic()) {
      return copies ? Mode.BROWSE : Mode.CONSUME;
    } else if (shared) {
      return durable ? Mode.SHARED_DURABLE : Mode.SHARED;
    }
    return durable ? Mode.DURABLE : Mode.CONSUME;
  }

  /** Links that share a subscription make their names unique after a bar. */
  private static String subscriptionOf(Sender link, boolean shared) {
    String name = link.getName();
    String subscription =
        shared && name.contains("|") ? name.substring(0, name.indexOf('|')) : name;
    if (subscription.isEmpty()) {
      throw Reason.NO_SUBSCRIPTION.because(
          "A subscription is named by its link, which has no name");
    }
    return subscription;
  }

  private static DescribedType checkedFilter(Symbol name, @Nullable Object filter) {
    if (filter instanceof DescribedType described && described.getDescriptor() != null) {
      Object descriptor = described.getDescriptor();
      if (SELECTOR.contains(descriptor) && described.getDescribed() instanceof String) {
        return described;
      } else if (NO_LOCAL.contains(descriptor)) {
        return new UnknownDescribedType(descriptor, List.of());
      }
    }
    throw Reason.SELECTOR_SYNTAX_ERROR.because(
        "Filter " + name + " is not supported. Use apache.org:selector-filter:string");
  }

  private static List<Object> valuesOf(Map<Symbol, Object> filters, Set<Object> descriptors) {
    return filters.values().stream()
        .map(DescribedType.class::cast)
        .filter(filter -> descriptors.contains(filter.getDescriptor()))
        .map(DescribedType::getDescribed)
        .toList();
  }

  private static String selectorOf(Map<Symbol, Object> filters) {
    List<Object> selectors = valuesOf(filters, SELECTOR);
    if (filters.size() > 2 || selectors.size() > 1) {
      throw Reason.SELECTOR_SYNTAX_ERROR.because("A source may have one filter of each kind");
    }
    return selectors.isEmpty() ? "" : selectors.get(0).toString();
  }

  private static DeliveryState defaultOutcomeOf(@Nullable Object asked) {
    if (asked instanceof Accepted || asked instanceof Released) {
      return (DeliveryState) asked;
    } else if (asked instanceof Modified modified) {
      return new Modified(modified.isDeliveryFailed(), modified.isUndeliverableHere());
    }
    return asked instanceof Rejected ? new Rejected() : new Modified(true, false);
  }
}
