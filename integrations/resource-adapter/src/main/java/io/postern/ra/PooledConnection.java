package io.postern.ra;

import io.postern.jms.context.JmsContext;
import io.postern.jms.error.Errors;
import io.postern.jms.session.JmsSession;
import io.postern.jms.session.Unchecked;
import io.postern.jms.xa.XaConnection;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.resource.ResourceException;
import jakarta.resource.spi.ConnectionEvent;
import jakarta.resource.spi.ConnectionEventListener;
import jakarta.resource.spi.ConnectionRequestInfo;
import jakarta.resource.spi.LocalTransaction;
import jakarta.resource.spi.ManagedConnection;
import jakarta.resource.spi.ManagedConnectionMetaData;
import java.io.PrintWriter;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import javax.security.auth.Subject;
import javax.transaction.xa.XAResource;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A connection in the application server's pool. All its leases share one session, and so the
 * transaction in which that session is enlisted. Any thread may call it.
 */
final class PooledConnection implements ManagedConnection {
  private static final Logger LOG = LoggerFactory.getLogger(PooledConnection.class);

  final ConnectionTarget target;
  final PhysicalConnection physical;
  final Set<ConnectionLease> leases = ConcurrentHashMap.newKeySet();

  /** Each deletes a temporary destination, which would otherwise last as long as the pool. */
  final Queue<Unchecked.Action> deletions = new ConcurrentLinkedQueue<>();

  private final String clientId;
  private final LocalTransaction local;
  private final List<ConnectionEventListener> listeners = new CopyOnWriteArrayList<>();
  private @Nullable PrintWriter logWriter;

  /** Whether it has gone back to the pool since it was last borrowed. */
  private final AtomicBoolean idle = new AtomicBoolean();

  private PooledConnection(ConnectionTarget target) throws ResourceException {
    this.target = target;
    clientId = target.settings().clientId();
    physical = PhysicalConnection.open(target.withoutClientId());
    local = new XaLocalTransaction(physical.session().getXAResource());
  }

  static PooledConnection open(ConnectionTarget target) throws ResourceException {
    PooledConnection pooled = new PooledConnection(target);
    pooled.physical.client().onFailure(why -> pooled.failed(Errors.of(why)));
    return pooled;
  }

  boolean isAlive() {
    return physical.client().isAlive();
  }

  /** The configured client id, whether or not this connection holds it. */
  @Nullable String clientId() {
    return clientId.isEmpty() ? null : clientId;
  }

  /** Only subscriptions need the id. Claiming it late lets the rest of the pool send meanwhile. */
  synchronized void claimClientId() throws JMSException {
    if (!clientId.equals(physical.client().clientId())) {
      Errors.run(() -> physical.client().claimClientId(clientId));
    }
  }

  private void borrowed() {
    if (idle.getAndSet(false)) {
      XaConnection.recycle(physical.session());
    }
  }

  /** A context on the session, which must never be closed. */
  JMSContext newContext() {
    return new JmsContext(physical.connection(), JMSContext.AUTO_ACKNOWLEDGE) {
      @Override
      protected JmsSession openSession() {
        return (JmsSession) physical.session();
      }
    };
  }

  void returned(ConnectionLease lease) {
    leases.remove(lease);
    ConnectionEvent event = new ConnectionEvent(this, ConnectionEvent.CONNECTION_CLOSED);
    event.setConnectionHandle(lease.connection());
    listeners.forEach(listener -> listener.connectionClosed(event));
  }

  private void failed(JMSException cause) {
    ConnectionEvent event =
        new ConnectionEvent(this, ConnectionEvent.CONNECTION_ERROR_OCCURRED, cause);
    listeners.forEach(listener -> listener.connectionErrorOccurred(event));
  }

  @Override
  public Object getConnection(@Nullable Subject subject, @Nullable ConnectionRequestInfo info) {
    borrowed();
    ConnectionLease lease = new ConnectionLease(this);
    leases.add(lease);
    return lease.connection();
  }

  @Override
  public void associateConnection(Object connection) {
    borrowed();
    ConnectionLease.of(connection).moveTo(this);
  }

  @Override
  public void cleanup() {
    leases.forEach(ConnectionLease::revoke);
    leases.clear();
    idle.set(true);
    physical.client().stop();
    for (Unchecked.Action next = deletions.poll(); next != null; next = deletions.poll()) {
      try {
        next.run();
      } catch (JMSException e) {
        LOG.debug("A temporary destination has gone already", e);
      }
    }
  }

  @Override
  public void destroy() {
    physical.close();
    leases.forEach(ConnectionLease::revoke);
  }

  @Override
  public XAResource getXAResource() {
    return physical.session().getXAResource();
  }

  @Override
  public LocalTransaction getLocalTransaction() {
    return local;
  }

  @Override
  public void addConnectionEventListener(ConnectionEventListener listener) {
    listeners.add(listener);
  }

  @Override
  public void removeConnectionEventListener(ConnectionEventListener listener) {
    listeners.remove(listener);
  }

  @Override
  public ManagedConnectionMetaData getMetaData() {
    return new ManagedConnectionMetaData() {
      @Override
      public String getEISProductName() {
        return "Postern";
      }

      @Override
      public String getEISProductVersion() {
        return Unchecked.get(() -> physical.connection().getMetaData().getProviderVersion());
      }

      @Override
      public int getMaxConnections() {
        return 0;
      }

      @Override
      public String getUserName() {
        return physical.client().settings().user();
      }
    };
  }

  @Override
  public @Nullable PrintWriter getLogWriter() {
    return logWriter;
  }

  @Override
  public void setLogWriter(@Nullable PrintWriter writer) {
    logWriter = writer;
  }
}
