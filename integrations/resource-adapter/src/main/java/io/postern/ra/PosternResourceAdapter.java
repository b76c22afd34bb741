package io.postern.ra;

import jakarta.resource.NotSupportedException;
import jakarta.resource.ResourceException;
import jakarta.resource.spi.ActivationSpec;
import jakarta.resource.spi.BootstrapContext;
import jakarta.resource.spi.ResourceAdapter;
import jakarta.resource.spi.endpoint.MessageEndpointFactory;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import javax.transaction.xa.XAResource;
import org.jspecify.annotations.Nullable;

/** The adapter. Its properties are the defaults of its factories and beans. Any thread may call. */
public final class PosternResourceAdapter extends ConnectionProperties implements ResourceAdapter {
  private static final long serialVersionUID = 1;

  private final transient Map<Key, EndpointActivation> activations = new ConcurrentHashMap<>();

  /** Guarded by its own monitor. */
  private final transient Map<ConnectionTarget, PhysicalConnection> recovery = new HashMap<>();

  private record Key(MessageEndpointFactory endpoints, ActivationSpec spec) {}

  /** The server makes it by reflection. */
  public PosternResourceAdapter() {}

  static ConnectionTarget defaultsOf(@Nullable PosternResourceAdapter adapter) {
    return adapter == null
        ? ConnectionTarget.ofSystem()
        : adapter.over(ConnectionTarget.ofSystem());
  }

  @Override
  public void start(BootstrapContext context) {}

  @Override
  public void stop() {
    activations.keySet().forEach(key -> endpointDeactivation(key.endpoints(), key.spec()));
    synchronized (recovery) {
      recovery.values().forEach(PhysicalConnection::close);
      recovery.clear();
    }
  }

  @Override
  public void endpointActivation(MessageEndpointFactory endpoints, ActivationSpec spec)
      throws ResourceException {
    if (!(spec instanceof PosternActivationSpec own)) {
      throw new NotSupportedException(spec + " belongs to another resource adapter");
    }
    own.validate();
    activations.put(
        new Key(endpoints, spec), EndpointActivation.start(endpoints, own, defaultsOf(this)));
  }

  @Override
  public void endpointDeactivation(MessageEndpointFactory endpoints, ActivationSpec spec) {
    EndpointActivation activation = activations.remove(new Key(endpoints, spec));
    if (activation != null) {
      activation.stop();
    }
  }

  /** One resource for each queue manager and user that the beans receive from. */
  @Override
  public XAResource[] getXAResources(ActivationSpec[] specs) throws ResourceException {
    Set<XAResource> resources = new LinkedHashSet<>();
    for (ActivationSpec spec : specs) {
      if (spec instanceof PosternActivationSpec own) {
        resources.add(recoveryResource(recoveryTarget(own)));
      }
    }
    return resources.toArray(XAResource[]::new);
  }

  /**
   * Liberty recovers with a copy of the spec, on a thread that cannot see the application's JNDI
   * names, and completes no transaction until every copy gives a resource. So a failed look-up
   * falls back on the target of the matching active bean.
   */
  private ConnectionTarget recoveryTarget(PosternActivationSpec spec) throws ResourceException {
    try {
      return spec.target(defaultsOf(this));
    } catch (ResourceException notVisible) {
      Set<ConnectionTarget> targets = new HashSet<>();
      for (Key key : activations.keySet()) {
        if (key.spec() instanceof PosternActivationSpec running && running.isCopyOf(spec)) {
          targets.add(running.target(defaultsOf(this)));
        }
      }
      if (targets.size() != 1) {
        throw notVisible;
      }
      return targets.iterator().next();
    }
  }

  private XAResource recoveryResource(ConnectionTarget target) throws ResourceException {
    // The server asks again at its next scan, which an outage must not hold up.
    ConnectionTarget key = target.withoutClientId().with(Map.of("reconnectMs", "0"));
    synchronized (recovery) {
      PhysicalConnection connection = recovery.get(key);
      if (connection == null || !connection.client().isAlive()) {
        if (connection != null) {
          connection.close();
        }
        connection = PhysicalConnection.open(key);
        recovery.put(key, connection);
      }
      return connection.session().getXAResource();
    }
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof PosternResourceAdapter that && values().equals(that.values());
  }

  @Override
  public int hashCode() {
    return values().hashCode();
  }
}
