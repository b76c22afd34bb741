package io.postern.ra;

import io.postern.jms.PosternQueue;
import io.postern.jms.PosternTopic;
import jakarta.jms.Destination;
import jakarta.jms.InvalidDestinationRuntimeException;
import jakarta.jms.Session;
import jakarta.resource.ResourceException;
import jakarta.resource.spi.ActivationSpec;
import jakarta.resource.spi.InvalidPropertyException;
import jakarta.resource.spi.ResourceAdapter;
import java.util.Arrays;
import java.util.Objects;
import javax.naming.InitialContext;
import javax.naming.NamingException;
import org.jspecify.annotations.Nullable;

/** The activation properties of a message-driven bean. The server sets them before any use. */
public final class PosternActivationSpec extends ConnectionProperties implements ActivationSpec {
  private static final long serialVersionUID = 1;
  private static final int DEFAULT_CONCURRENCY = 5;
  private static final int MAX_CONCURRENCY = 1000;

  private @Nullable String destinationLookup;
  private @Nullable String destination;
  private @Nullable String destinationType;
  private @Nullable String connectionFactoryLookup;
  private @Nullable String messageSelector;
  private @Nullable String acknowledgeMode;
  private @Nullable String subscriptionDurability;
  private @Nullable String subscriptionName;
  private int concurrency = DEFAULT_CONCURRENCY;
  private transient @Nullable ResourceAdapter adapter;

  // A bean's own JNDI names can be seen only during its activation, so what they gave is kept.
  private transient volatile @Nullable Destination foundDestination;
  private transient volatile @Nullable PooledConnectionFactory foundFactory;

  /** The server makes it by reflection. */
  public PosternActivationSpec() {}

  @Override
  public void validate() throws InvalidPropertyException {
    if (destinationLookup == null && destination == null) {
      throw new InvalidPropertyException(
          "The bean has no destination. Set the property destinationLookup or destination");
    } else if (concurrency < 1 || concurrency > MAX_CONCURRENCY) {
      throw invalid("concurrency", concurrency, "a number from 1 to " + MAX_CONCURRENCY);
    }
    sessionMode();
    isDurable();
    isTopic();
    if (destinationLookup == null) {
      named();
    }
  }

  int sessionMode() throws InvalidPropertyException {
    return isSecond("acknowledgeMode", acknowledgeMode, "Auto-acknowledge", "Dups-ok-acknowledge")
        ? Session.DUPS_OK_ACKNOWLEDGE
        : Session.AUTO_ACKNOWLEDGE;
  }

  boolean isDurable() throws InvalidPropertyException {
    return isSecond("subscriptionDurability", subscriptionDurability, "NonDurable", "Durable");
  }

  /** Accepts both javax and jakarta type names, since a migration often misses this string. */
  private boolean isTopic() throws InvalidPropertyException {
    if (destinationType == null) {
      return destination != null && destination.startsWith("topic://");
    }
    String type = destinationType.replaceFirst("^(jakarta|javax)[.]jms[.]", "");
    return isSecond("destinationType", type, "Queue", "Topic");
  }

  private static boolean isSecond(String property, @Nullable String value, String... choices)
      throws InvalidPropertyException {
    if (value != null && Arrays.stream(choices).noneMatch(value::equalsIgnoreCase)) {
      throw invalid(property, value, String.join(" or ", choices));
    }
    return choices[1].equalsIgnoreCase(value);
  }

  private static InvalidPropertyException invalid(String property, Object value, String remedy) {
    return new InvalidPropertyException(
        "The property %s is '%s'. Give %s".formatted(property, value, remedy));
  }

  private Destination named() throws InvalidPropertyException {
    String name = String.valueOf(destination);
    try {
      return isTopic() ? new PosternTopic(name) : new PosternQueue(name);
    } catch (InvalidDestinationRuntimeException e) {
      throw new InvalidPropertyException(e.getMessage(), e);
    }
  }

  /** What the bean receives from. */
  Destination source() throws ResourceException {
    Destination found = foundDestination;
    if (found == null) {
      found = destinationLookup == null ? named() : lookUp(destinationLookup, Destination.class);
      foundDestination = found;
    }
    return found;
  }

  /** The bean's own properties come first, then its connection factory's, then the adapter's. */
  ConnectionTarget target(ConnectionTarget adapterDefaults) throws ResourceException {
    if (connectionFactoryLookup == null) {
      return over(adapterDefaults);
    }
    PooledConnectionFactory found = foundFactory;
    if (found == null) {
      found = lookUp(connectionFactoryLookup, PooledConnectionFactory.class);
      foundFactory = found;
    }
    return over(found.target());
  }

  /** Leaves out {@code destination}, which Liberty rewrites when it activates a bean. */
  boolean isCopyOf(PosternActivationSpec other) {
    return Objects.equals(connectionFactoryLookup, other.connectionFactoryLookup)
        && Objects.equals(destinationLookup, other.destinationLookup)
        && Objects.equals(subscriptionName, other.subscriptionName)
        && Objects.equals(messageSelector, other.messageSelector)
        && values().equals(other.values());
  }

  @SuppressWarnings("BanJNDI") // The specification asks for it, and the name is the deployer's.
  private static <T> T lookUp(String name, Class<T> type) throws ResourceException {
    Object found;
    try {
      found = InitialContext.doLookup(name);
    } catch (NamingException e) {
      throw new ResourceException("Cannot look up " + name + ": " + e, e);
    }
    if (!type.isInstance(found)) {
      throw new InvalidPropertyException(
          "%s is %s. Name a %s of this adapter".formatted(name, found, type.getSimpleName()));
    }
    return type.cast(found);
  }

  public @Nullable String getDestinationLookup() {
    return destinationLookup;
  }

  public void setDestinationLookup(@Nullable String value) {
    destinationLookup = given(value);
  }

  public @Nullable String getDestination() {
    return destination;
  }

  public void setDestination(@Nullable String value) {
    destination = given(value);
  }

  public @Nullable String getDestinationType() {
    return destinationType;
  }

  public void setDestinationType(@Nullable String value) {
    destinationType = given(value);
  }

  public @Nullable String getConnectionFactoryLookup() {
    return connectionFactoryLookup;
  }

  public void setConnectionFactoryLookup(@Nullable String value) {
    connectionFactoryLookup = given(value);
  }

  public @Nullable String getMessageSelector() {
    return messageSelector;
  }

  public void setMessageSelector(@Nullable String value) {
    messageSelector = given(value);
  }

  public @Nullable String getAcknowledgeMode() {
    return acknowledgeMode;
  }

  public void setAcknowledgeMode(@Nullable String value) {
    acknowledgeMode = given(value);
  }

  public @Nullable String getSubscriptionDurability() {
    return subscriptionDurability;
  }

  public void setSubscriptionDurability(@Nullable String value) {
    subscriptionDurability = given(value);
  }

  public @Nullable String getSubscriptionName() {
    return subscriptionName;
  }

  public void setSubscriptionName(@Nullable String value) {
    subscriptionName = given(value);
  }

  public Integer getConcurrency() {
    return concurrency;
  }

  /** Sets how many messages the bean may work on at once. */
  public void setConcurrency(Integer value) {
    concurrency = value;
  }

  @Override
  public @Nullable ResourceAdapter getResourceAdapter() {
    return adapter;
  }

  @Override
  public void setResourceAdapter(ResourceAdapter adapter) {
    this.adapter = adapter;
  }
}
