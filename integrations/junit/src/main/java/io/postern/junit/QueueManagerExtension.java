package io.postern.junit;

import io.postern.jms.PosternXAConnectionFactory;
import io.postern.manager.QueueManager;
import java.io.IOException;
import java.util.Optional;
import org.junit.jupiter.api.extension.AfterAllCallback;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ExtensionContext.Namespace;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolutionException;
import org.junit.jupiter.api.extension.ParameterResolver;
import org.junit.platform.commons.support.AnnotationSupport;

/** Ties a queue manager's life to a test's, or to a class's. JUnit's stores hold all its state. */
final class QueueManagerExtension
    implements BeforeAllCallback,
        BeforeEachCallback,
        AfterEachCallback,
        AfterAllCallback,
        ParameterResolver {
  private static final Namespace NAMESPACE = Namespace.create(QueueManagerExtension.class);

  @Override
  public void beforeAll(ExtensionContext context) throws IOException {
    Optional<WithQueueManager> settings = declaredOn(context);
    if (settings.isPresent() && settings.get().shared()) {
      start(settings.get(), context);
    }
  }

  @Override
  public void beforeEach(ExtensionContext context) throws IOException {
    ExtensionContext declaring = context;
    while (declaredOn(declaring).isEmpty()) {
      declaring = declaring.getParent().orElseThrow();
    }
    WithQueueManager settings = declaredOn(declaring).orElseThrow();
    if (!settings.shared() || declaring.getTestMethod().isPresent()) {
      start(settings, context);
    }
  }

  @Override
  public void afterEach(ExtensionContext context) throws Exception {
    stop(context);
  }

  @Override
  public void afterAll(ExtensionContext context) throws Exception {
    stop(context);
  }

  /** It names no JMS type, so that it serves the javax.jms client as well. */
  @Override
  public boolean supportsParameter(ParameterContext parameter, ExtensionContext context) {
    Class<?> type = parameter.getParameter().getType();
    return type == QueueManager.class
        || type == ReplicaGroup.class
        || (type.getSimpleName().endsWith("ConnectionFactory")
            && type.isInterface()
            && type.isAssignableFrom(PosternXAConnectionFactory.class));
  }

  @Override
  public Object resolveParameter(ParameterContext parameter, ExtensionContext context) {
    Sandbox sandbox = context.getStore(NAMESPACE).get(Sandbox.class, Sandbox.class);
    if (sandbox == null) {
      throw new ParameterResolutionException(
          "No queue manager runs yet for %s, because each test has its own. Take the parameter in a test or @BeforeEach method, or set shared = true"
              .formatted(parameter.getDeclaringExecutable()));
    }
    Class<?> type = parameter.getParameter().getType();
    if (type == ReplicaGroup.class) {
      return sandbox.group();
    }
    return type == QueueManager.class ? sandbox.manager() : sandbox.factory();
  }

  private static Optional<WithQueueManager> declaredOn(ExtensionContext context) {
    return AnnotationSupport.findAnnotation(context.getElement(), WithQueueManager.class);
  }

  private static void start(WithQueueManager settings, ExtensionContext context)
      throws IOException {
    Sandbox sandbox = Sandbox.start(settings, context.getRequiredTestClass().getClassLoader());
    context.getStore(NAMESPACE).put(Sandbox.class, sandbox);
  }

  /** A store finds what its ancestors hold, but removes only its own. */
  private static void stop(ExtensionContext context) throws Exception {
    Sandbox own = context.getStore(NAMESPACE).remove(Sandbox.class, Sandbox.class);
    if (own != null) {
      own.close();
    }
  }
}
