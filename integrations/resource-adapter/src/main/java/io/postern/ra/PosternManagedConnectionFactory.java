package io.postern.ra;

import jakarta.resource.NotSupportedException;
import jakarta.resource.ResourceException;
import jakarta.resource.spi.ConnectionManager;
import jakarta.resource.spi.ConnectionRequestInfo;
import jakarta.resource.spi.ManagedConnection;
import jakarta.resource.spi.ManagedConnectionFactory;
import jakarta.resource.spi.ResourceAdapter;
import jakarta.resource.spi.ResourceAdapterAssociation;
import jakarta.resource.spi.ValidatingManagedConnectionFactory;
import jakarta.resource.spi.security.PasswordCredential;
import java.io.PrintWriter;
import java.util.HashSet;
import java.util.Objects;
import java.util.Set;
import javax.security.auth.Subject;
import org.jspecify.annotations.Nullable;

/** Makes the connections of one of the server's pools. Once it is set up, any thread may call. */
@SuppressWarnings("rawtypes") // The interfaces have raw sets.
public class PosternManagedConnectionFactory extends ConnectionProperties
    implements ManagedConnectionFactory,
        ValidatingManagedConnectionFactory,
        ResourceAdapterAssociation {
  private static final long serialVersionUID = 1;

  private transient @Nullable PosternResourceAdapter adapter;
  private transient @Nullable PrintWriter logWriter;

  /** The server makes it by reflection. */
  public PosternManagedConnectionFactory() {}

  final ConnectionTarget target() {
    return over(PosternResourceAdapter.defaultsOf(adapter));
  }

  /** The server's credentials come first, then the application's, then the configured ones. */
  private ConnectionTarget target(@Nullable Subject subject, @Nullable ConnectionRequestInfo info) {
    if (subject != null) {
      for (PasswordCredential each : subject.getPrivateCredentials(PasswordCredential.class)) {
        if (equals(each.getManagedConnectionFactory())) {
          return target().as(each.getUserName(), new String(each.getPassword()));
        }
      }
    }
    return info instanceof ConnectionRequest request && request.user() != null
        ? target().as(request.user(), request.password())
        : target();
  }

  @Override
  public Object createConnectionFactory(ConnectionManager pool) {
    return new PooledConnectionFactory(this, pool);
  }

  @Override
  public Object createConnectionFactory() throws ResourceException {
    throw new NotSupportedException("Outside an application server, use PosternConnectionFactory");
  }

  @Override
  public ManagedConnection createManagedConnection(
      @Nullable Subject subject, @Nullable ConnectionRequestInfo info) throws ResourceException {
    return PooledConnection.open(target(subject, info));
  }

  @Override
  public @Nullable ManagedConnection matchManagedConnections(
      Set candidates, @Nullable Subject subject, @Nullable ConnectionRequestInfo info) {
    ConnectionTarget wanted = target(subject, info);
    for (Object candidate : candidates) {
      if (candidate instanceof PooledConnection own && own.target.equals(wanted) && own.isAlive()) {
        return own;
      }
    }
    return null;
  }

  @Override
  public Set getInvalidConnections(Set candidates) {
    Set<Object> invalid = new HashSet<>();
    for (Object candidate : candidates) {
      if (candidate instanceof PooledConnection own && !own.isAlive()) {
        invalid.add(own);
      }
    }
    return invalid;
  }

  @Override
  public @Nullable ResourceAdapter getResourceAdapter() {
    return adapter;
  }

  @Override
  public void setResourceAdapter(ResourceAdapter adapter) {
    this.adapter = (PosternResourceAdapter) adapter;
  }

  @Override
  public @Nullable PrintWriter getLogWriter() {
    return logWriter;
  }

  @Override
  public void setLogWriter(@Nullable PrintWriter writer) {
    logWriter = writer;
  }

  @Override
  public final boolean equals(@Nullable Object other) {
    return other instanceof PosternManagedConnectionFactory that
        && getClass() == that.getClass()
        && values().equals(that.values())
        && Objects.equals(adapter, that.adapter);
  }

  @Override
  public final int hashCode() {
    return values().hashCode();
  }
}
