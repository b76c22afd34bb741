package io.postern.amqp;

import io.postern.amqp.message.Addresses;
import io.postern.transport.message.Address;
import io.postern.transport.message.Address.AddressKind;
import java.util.Arrays;
import java.util.List;
import java.util.UUID;
import org.apache.qpid.protonj2.types.Symbol;
import org.apache.qpid.protonj2.types.messaging.Source;
import org.apache.qpid.protonj2.types.messaging.Target;
import org.jspecify.annotations.Nullable;

/**
 * Reads the addresses and capabilities of sources and targets, and writes those of an answer. An
 * answer is made anew and holds only what is honoured, so the client sees what it did not get.
 */
final class Termini {
  static final String SHARED_SUBS = "SHARED-SUBS";
  static final String SHARED = "shared";
  static final String GLOBAL = "global";
  static final String TOPIC = "topic";

  private static final String TEMPORARY_TOPIC = "temporary-topic";
  private static final List<String> KNOWN =
      List.of("queue", TOPIC, "temporary-queue", TEMPORARY_TOPIC, SHARED, GLOBAL);

  private Termini() {}

  static Symbol[] symbols(String... names) {
    return Arrays.stream(names).map(Symbol::valueOf).toArray(Symbol[]::new);
  }

  static boolean has(Symbol @Nullable [] capabilities, String name) {
    return capabilities != null && Arrays.asList(capabilities).contains(Symbol.valueOf(name));
  }

  static Address addressOf(String address, Symbol @Nullable [] capabilities) {
    return Addresses.parse(address, has(capabilities, TOPIC) || has(capabilities, TEMPORARY_TOPIC));
  }

  static Address newTemporary(Symbol @Nullable [] capabilities) {
    boolean topic = has(capabilities, TEMPORARY_TOPIC) || has(capabilities, TOPIC);
    String unique = UUID.randomUUID().toString().replace("-", "").substring(2);
    return topic
        ? new Address(AddressKind.TEMPORARY_TOPIC, Addresses.TEMPORARY_TOPIC_PREFIX + unique, "")
        : new Address(AddressKind.TEMPORARY_QUEUE, Address.TEMPORARY_PREFIX + unique, "");
  }

  static Target echo(Target asked) {
    return new Target()
        .setAddress(asked.getAddress())
        .setDynamic(asked.isDynamic())
        .setCapabilities(known(asked.getCapabilities()));
  }

  static Source echo(Source asked) {
    return new Source()
        .setAddress(asked.getAddress())
        .setDynamic(asked.isDynamic())
        .setCapabilities(known(asked.getCapabilities()));
  }

  /** The client's own terminus, which means nothing to the queue manager. */
  static Source echoOfOwn(@Nullable Source own) {
    return own == null ? new Source() : echo(own);
  }

  private static Symbol @Nullable [] known(Symbol @Nullable [] capabilities) {
    String[] names = KNOWN.stream().filter(name -> has(capabilities, name)).toArray(String[]::new);
    return names.length == 0 ? null : symbols(names);
  }
}
