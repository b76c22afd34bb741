package io.postern.ra;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.mockito.ArgumentMatchers.any;
import static org.mockito.Mockito.timeout;
import static org.mockito.Mockito.verify;

import jakarta.jms.JMSContext;
import jakarta.jms.Message;
import jakarta.resource.ResourceException;
import jakarta.resource.spi.ActivationSpec;
import jakarta.resource.spi.InvalidPropertyException;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class InboundTest extends AdapterFixture {
  private final PosternActivationSpec spec = new PosternActivationSpec();
  private final AtomicBoolean first = new AtomicBoolean(true);

  @BeforeEach
  void describeBean() {
    spec.setDestination("IN");
    spec.setConcurrency(1);
  }

  private Bean activate(Bean bean) throws ResourceException {
    adapter.endpointActivation(bean.container, spec);
    return bean;
  }

  /** Waits until as many messages are done, deactivates the bean, and checks that none is left. */
  private void assertDone(Bean bean, String... patterns) {
    await().until(() -> bean.done.size() >= patterns.length);
    adapter.endpointDeactivation(bean.container, spec);
    assertThat(String.join(",", bean.done.stream().sorted().toList()))
        .matches(String.join(",", patterns));
    assertThat(drain(IN)).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aMessageOnWhichTheBeanFailsComesAgain(boolean transacted) throws Exception {
    send(IN, "a", "b");
    Bean bean =
        new Bean(transacted) {
          @Override
          void work(Message message) throws Exception {
            if (first.getAndSet(false)) {
              throw new Exception("The first attempt fails");
            }
          }
        };
    assertDone(activate(bean), "a 2", "b 1");
  }

  @Test
  void worksOnAsManyMessagesAtOnceAsItsConcurrency() throws Exception {
    send(IN, "a", "b", "c");
    spec.setConcurrency(3);
    CyclicBarrier together = new CyclicBarrier(3);
    Bean bean =
        new Bean(true) {
          @Override
          void work(Message message) throws Exception {
            together.await(30, TimeUnit.SECONDS);
          }
        };
    assertDone(activate(bean), "a 1", "b 1", "c 1");
  }

  @Test
  void keepsTryingWhileTheQueueManagerIsDown() throws Exception {
    spec.setUrl(manager.url() + "?reconnectMs=0");
    manager.close();
    Bean bean = activate(new Bean(true));
    verify(bean.container, timeout(60_000).atLeast(2)).isDeliveryTransacted(any());

    restartManager();
    send(IN, "a");
    await().until(() -> !bean.done.isEmpty());
    restartManager();
    send(IN, "b");

    assertDone(bean, "a 1", "b \\d");
  }

  @Test
  void aMessageThatTheServerFailsToEnlistIsNotAcknowledged() throws Exception {
    send(IN, "a");
    Bean bean =
        new Bean(true) {
          @Override
          boolean enlist(XAResource resource, Xid xid) throws Exception {
            return !first.getAndSet(false) && super.enlist(resource, xid);
          }
        };
    assertDone(activate(bean), "a 2");
  }

  @Test
  void startsAnewWhenTheServerCannotBeginADelivery() throws Exception {
    send(IN, "a", "b");
    Bean bean =
        new Bean(true) {
          @Override
          boolean enlist(XAResource resource, Xid xid) throws Exception {
            if (first.getAndSet(false)) {
              throw new Exception("The server is not ready");
            }
            return super.enlist(resource, xid);
          }
        };
    assertDone(activate(bean), "a 2", "b 1");
  }

  @Test
  void anOutageJustBeforeTheBranchStartsRepeatsNoWork() throws Exception {
    send(IN, "a", "b");
    Bean bean =
        new Bean(true) {
          @Override
          boolean enlist(XAResource resource, Xid xid) throws Exception {
            if (first.getAndSet(false)) {
              restartManager();
              resource.recover(XAResource.TMSTARTRSCAN); // Returns once it has reconnected.
            }
            return super.enlist(resource, xid);
          }
        };
    assertDone(activate(bean), "a \\d", "b \\d");
  }

  @Test
  void offersABranchInDoubtForRecoveryAfterARestart() throws Exception {
    send(IN, "a");
    ActivationSpec[] specs = {spec, spec};
    assertThat(adapter.getXAResources(specs)[0].recover(XAResource.TMSTARTRSCAN)).isEmpty();
    Bean bean =
        new Bean(true) {
          @Override
          void commit(XAResource resource, Xid xid) throws XAException {
            resource.prepare(xid);
          }
        };
    assertDone(activate(bean), "a 1");
    restartManager();

    Xid[] inDoubt =
        await()
            .ignoreExceptions()
            .until(
                () -> adapter.getXAResources(specs)[0].recover(XAResource.TMSTARTRSCAN),
                found -> found.length == 1);
    assertThat(adapter.getXAResources(specs)).hasSize(1);
    adapter.getXAResources(specs)[0].rollback(inDoubt[0]);

    assertThat(drain(IN)).containsExactly("a");
  }

  @Test
  void aDurableBeanGetsEachSelectedPublicationOnceEvenIfItWasAway() throws Exception {
    spec.setDestination("news");
    spec.setDestinationType("javax.jms.Topic");
    spec.setSubscriptionDurability("durable");
    spec.setClientId("shop");
    spec.setMessageSelector("wanted");
    spec.setAcknowledgeMode("Dups-ok-acknowledge");
    spec.setConcurrency(3);
    Bean before = activate(new Bean(false));
    await().until(() -> publish("early", true) && !before.done.isEmpty());
    publish("last", true);
    await().until(() -> before.done.contains("last 1"));
    adapter.endpointDeactivation(before.container, spec);

    publish("unwanted", false);
    publish("a", true);
    publish("b", true);

    Bean after = activate(new Bean(false));
    await().until(() -> after.done.contains("a 1") && after.done.contains("b 1"));
    adapter.endpointDeactivation(after.container, spec);
    assertThat(after.done).containsOnlyOnce("a 1", "b 1").doesNotContain("unwanted 1");
  }

  private boolean publish(String text, boolean wanted) {
    try (JMSContext context = client()) {
      context
          .createProducer()
          .setProperty("wanted", wanted)
          .send(context.createTopic("news"), text);
    }
    return true;
  }

  @Test
  void aWrongPropertyStopsTheDeploymentAndIsNamed() {
    assertRefused(s -> s.setDestination(" "), "destinationLookup or destination");
    assertRefused(s -> s.setDestinationType("Queu"), "destinationType is 'Queu'");
    assertRefused(s -> s.setAcknowledgeMode("Client"), "Auto-acknowledge or Dups-ok-acknowledge");
    assertRefused(s -> s.setSubscriptionDurability("yes"), "NonDurable or Durable");
    assertRefused(s -> s.setConcurrency(0), "concurrency is '0'");
    assertRefused(s -> s.setUrl(manager.url() + "?prefech=1"), "'prefech'");
    adapter.setUrl("");
    assertRefused(s -> {}, "Set the property url");
  }

  private void assertRefused(Consumer<PosternActivationSpec> mistake, String text) {
    PosternActivationSpec wrong = new PosternActivationSpec();
    wrong.setDestination("IN");
    mistake.accept(wrong);
    assertThatThrownBy(() -> adapter.endpointActivation(new Bean(true).container, wrong))
        .isInstanceOf(InvalidPropertyException.class)
        .hasMessageContaining(text);
  }
}
