package io.postern.ra;

import io.postern.jms.session.Unchecked;
import jakarta.jms.CompletionListener;
import jakarta.jms.Connection;
import jakarta.jms.IllegalStateException;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.JMSProducer;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.QueueBrowser;
import jakarta.jms.QueueReceiver;
import jakarta.jms.QueueSender;
import jakarta.jms.QueueSession;
import jakarta.jms.Session;
import jakarta.jms.TemporaryQueue;
import jakarta.jms.TemporaryTopic;
import jakarta.jms.TopicPublisher;
import jakarta.jms.TopicSession;
import jakarta.jms.TopicSubscriber;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A proxy for one of the client's JMS objects. It refuses what Jakarta EE forbids (Jakarta
 * Messaging 3.1, chapter 12), and closes only what the pool does not need again. One thread uses it
 * at a time, but any may close it.
 */
final class ProxyHandle implements InvocationHandler {
  private static final Logger LOG = LoggerFactory.getLogger(ProxyHandle.class);

  private static final Set<String> FORBIDDEN =
      Set.of(
          "createConnectionConsumer",
          "createContext",
          "createDurableConnectionConsumer",
          "createSharedConnectionConsumer",
          "createSharedDurableConnectionConsumer",
          "getMessageListener",
          "run",
          "setClientID",
          "setExceptionListener",
          "setMessageListener",
          "stop");

  private static final Set<String> NEED_CLIENT_ID =
      Set.of(
          "createDurableConsumer",
          "createDurableSubscriber",
          "createSharedConsumer",
          "createSharedDurableConsumer",
          "unsubscribe");

  final ConnectionLease lease;
  final Object proxy;

  private final @Nullable ProxyHandle parent;
  private final Supplier<Object> target;
  private final Set<ProxyHandle> children = ConcurrentHashMap.newKeySet();
  private final AtomicBoolean closed = new AtomicBoolean();
  private boolean autoStart = true;

  /** The target is looked up at each call, since the server may move a lease. */
  ProxyHandle(
      ConnectionLease lease,
      @Nullable ProxyHandle parent,
      Supplier<Object> target,
      Class<?>... types) {
    this.lease = lease;
    this.parent = parent;
    this.target = target;
    proxy = Proxy.newProxyInstance(ProxyHandle.class.getClassLoader(), types, this);
  }

  /** A proxy that is closed along with this one. */
  Object newChild(Supplier<Object> childTarget, Class<?>... types) {
    ProxyHandle child = new ProxyHandle(lease, this, childTarget, types);
    children.add(child);
    return child.proxy;
  }

  @Override
  public @Nullable Object invoke(Object self, Method method, Object @Nullable [] given)
      throws Throwable {
    Object[] arguments = given == null ? new Object[0] : given;
    if (method.getDeclaringClass() == Object.class) {
      return switch (method.getName()) {
        case "equals" -> self == arguments[0];
        case "hashCode" -> hashCode();
        default -> "pooled " + target.get();
      };
    }
    try {
      return call(method, arguments);
    } catch (JMSException e) {
      throw List.of(method.getExceptionTypes()).contains(JMSException.class)
          ? e
          : Unchecked.toRuntime(e);
    } catch (InvocationTargetException e) {
      throw e.getCause();
    }
  }

  private @Nullable Object call(Method method, Object[] arguments)
      throws JMSException, ReflectiveOperationException {
    String name = method.getName();
    if (name.equals("close")) {
      if (proxy instanceof Connection || proxy instanceof JMSContext) {
        lease.end();
      } else {
        close();
      }
      return null;
    }
    checkAllowed(name, arguments);
    // With no transaction of the server's, the specification recommends automatic acknowledgement.
    return switch (name) {
      case "getTransacted" -> false;
      case "getAcknowledgeMode", "getSessionMode" -> Session.AUTO_ACKNOWLEDGE;
      case "getClientID" -> lease.pooled().clientId();
      case "getExceptionListener" -> null;
      case "getAutoStart" -> autoStart;
      case "setAutoStart" -> {
        autoStart = (Boolean) arguments[0];
        yield null;
      }
      case "createSession", "createQueueSession", "createTopicSession" -> openSession();
      default -> forward(method, arguments);
    };
  }

  private void checkAllowed(String name, Object[] arguments) throws JMSException {
    if (isClosed()) {
      throw new IllegalStateException(
          "Cannot call " + name + ": it is closed, or back in the pool");
    } else if (FORBIDDEN.contains(name)) {
      throw new IllegalStateException(
          "Jakarta EE forbids " + name + " on a pooled connection and on what comes from it");
    } else if (name.equals("commit") || name.equals("rollback")) {
      throw new IllegalStateException(
          "A pooled session has no transaction of its own to " + name + ". Use the server's");
    } else if (arguments.length > 0
        && arguments[arguments.length - 1] instanceof CompletionListener
        && (name.equals("send") || name.equals("setAsync"))) {
      throw new IllegalStateException("Jakarta EE forbids asynchronous sends on a pooled session");
    }
  }

  private boolean isClosed() {
    return closed.get() || (parent != null && parent.isClosed());
  }

  private Object openSession() throws JMSException {
    if (!children.isEmpty()) {
      throw new IllegalStateException(
          "Jakarta EE allows one open session on a connection. Close the other one first");
    }
    return newChild(
        () -> lease.pooled().physical.session(), QueueSession.class, TopicSession.class);
  }

  private @Nullable Object forward(Method method, Object[] arguments)
      throws JMSException, ReflectiveOperationException {
    String name = method.getName();
    if (NEED_CLIENT_ID.contains(name)) {
      lease.pooled().claimClientId();
    }
    Object real = target.get();
    if (real instanceof JMSContext context) {
      context.setAutoStart(autoStart);
    }
    Object result = method.invoke(real, arguments);
    if (result == real) {
      return proxy;
    }
    return result != null && name.startsWith("create") ? wrap(result) : result;
  }

  private Object wrap(Object made) {
    if (made instanceof MessageConsumer) {
      return newChild(() -> made, QueueReceiver.class, TopicSubscriber.class);
    } else if (made instanceof MessageProducer) {
      return newChild(() -> made, QueueSender.class, TopicPublisher.class);
    } else if (made instanceof JMSConsumer) {
      return newChild(() -> made, JMSConsumer.class);
    } else if (made instanceof QueueBrowser) {
      return newChild(() -> made, QueueBrowser.class);
    } else if (made instanceof JMSProducer) {
      // A JMSProducer has no close, so tracking it as a child would leak.
      PooledConnection creator = lease.pooled();
      return new ProxyHandle(
              lease, this, () -> requireSameConnection(creator, made), JMSProducer.class)
          .proxy;
    } else if (made instanceof TemporaryQueue queue) {
      lease.pooled().deletions.add(queue::delete);
    } else if (made instanceof TemporaryTopic topic) {
      lease.pooled().deletions.add(topic::delete);
    }
    return made;
  }

  private Object requireSameConnection(PooledConnection creator, Object producer) {
    if (lease.pooled() != creator) {
      throw Unchecked.toRuntime(
          new IllegalStateException("The server has moved this context. Make a new producer"));
    }
    return producer;
  }

  /** Closes this handle and its children, and returns whether it was open. */
  boolean close() {
    if (!closed.compareAndSet(false, true)) {
      return false;
    }
    children.forEach(ProxyHandle::close);
    if (parent != null) {
      parent.children.remove(this);
    }
    if (!isShared() && target.get() instanceof AutoCloseable own) {
      try {
        own.close();
      } catch (Exception e) {
        LOG.warn("Cannot close {}", own, e);
      }
    }
    return true;
  }

  /** Closes the consumers, producers and browsers below it. */
  void closeSessionObjects() {
    if (isShared()) {
      children.forEach(ProxyHandle::closeSessionObjects);
    } else {
      close();
    }
  }

  private boolean isShared() {
    return proxy instanceof Connection || proxy instanceof Session || proxy instanceof JMSContext;
  }
}
