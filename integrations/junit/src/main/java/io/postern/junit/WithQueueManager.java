package io.postern.junit;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Inherited;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.junit.jupiter.api.extension.ExtendWith;

/**
 * Runs a new queue manager for each test, in this JVM, on a free loopback port and in a temporary
 * folder. A test or life-cycle method may take it as a parameter of type {@link
 * io.postern.manager.QueueManager}, and may take any of the connection factory interfaces. Whatever
 * the test leaves open on such a factory is closed after it.
 */
@Documented
@Inherited
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.TYPE, ElementType.METHOD})
@ExtendWith(QueueManagerExtension.class)
public @interface WithQueueManager {
  /**
   * MQSC files to run, in order: paths, or resources as {@code classpath:mq/queues.mqsc}. Without
   * any, first use creates a queue.
   */
  String[] mqsc() default {};

  /** The queue manager's name. */
  String name() default "QM1";

  /** URL options of the connection factory, such as {@code user=app&password=secret}. */
  String options() default "";

  /**
   * Whether all the tests of the class have the same queue manager, with the messages that they
   * leave on it. Constructors and {@code @BeforeAll} methods can then take the parameters too.
   */
  boolean shared() default false;

  /**
   * With more than one, the queue manager is a group of so many replicas, which needs
   * postern-replication on the class path. Tests can then take a {@link ReplicaGroup}, and a {@link
   * io.postern.manager.QueueManager} parameter is the replica that leads at that time.
   */
  int replicas() default 1;
}
