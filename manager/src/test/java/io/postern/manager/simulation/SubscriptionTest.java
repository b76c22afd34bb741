package io.postern.manager.simulation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.postern.manager.catalog.TopicTree;
import io.postern.manager.definition.Definition;
import io.postern.manager.definition.ObjectType;
import io.postern.manager.topic.ClientIdentity;
import io.postern.manager.topic.Subscription;
import io.postern.manager.topic.Subscriptions;
import io.postern.transport.frame.Source;
import io.postern.transport.memory.MemoryBudget;
import io.postern.transport.memory.MemoryUse;
import io.postern.transport.message.Address;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** How subscriptions and topic objects are found, and what subscriptions are charged. */
class SubscriptionTest {
  private World world;
  private Node node;
  private Subscriptions subscriptions;
  private MemoryBudget budget;

  @BeforeEach
  void start(@TempDir Path folder) {
    world = new World(folder, World.seed("subscriptions"));
    node = world.start("QM1", 16 << 20);
    subscriptions = node.core().subscriptions();
    budget = node.core().log().budget();
  }

  @AfterEach
  void stop() {
    world.close();
  }

  private Subscription subscribe(String topic, String selector) {
    return subscriptions.open(
        Source.consuming(Address.topic(topic), selector), ClientIdentity.NONE);
  }

  private Subscription subscribeDurably(String selector) {
    return subscriptions.open(
        new Source(Address.topic("t"), Source.Mode.SHARED_DURABLE, selector, "s", false),
        ClientIdentity.NONE);
  }

  @Test
  void aPublicationIsCopiedOnceForEachSubscriptionThatSelectsIt() {
    List<Subscription> selecting =
        List.of(
            subscribe("a/b", ""),
            subscribe("#/#", "n = 1"),
            subscribe("#/#", "n = 1"),
            subscribe("+/b", "n > 0"));
    List<Subscription> others = List.of(subscribe("a/b", "n = 2"), subscribe("a/b/+", ""));
    new Program(node).send(new Draft(1, Address.topic("a/b")).with("n", 1L));

    assertThat(selecting).allMatch(subscription -> subscription.queue().depth() == 1);
    assertThat(others).allMatch(subscription -> subscription.queue().depth() == 0);
    assertThat(subscriptions.copiesOf("a/b")).isEqualTo(5);
    long version = subscriptions.version();
    subscriptions.delete(selecting.get(1));
    assertThat(subscriptions.copiesOf("a/b")).isEqualTo(4);
    assertThat(subscriptions.version()).isNotEqualTo(version);
  }

  @Test
  void aSubscriptionIsChargedForItsSelectorUntilItIsDeleted() {
    long before = budget.usedBytes(MemoryUse.STORED);
    Subscription subscription = subscribe("a/#", "n = 1" + " OR n = 1".repeat(10_000));
    assertThat(budget.usedBytes(MemoryUse.STORED) - before).isGreaterThan(1_000_000);
    subscriptions.delete(subscription);
    node.turn();
    assertThat(budget.usedBytes(MemoryUse.STORED)).isEqualTo(before);
  }

  @Test
  void aFullHeapRefusesANewSubscriptionAndLetsAnOldOneBeDrained() {
    Subscription old = subscribeDurably("");
    budget.charge(MemoryUse.STORED, budget.freeBytes());

    assertThatThrownBy(() -> subscribe("t", "")).hasMessageContaining("2056");
    assertThatThrownBy(() -> subscribeDurably("n = 1")).hasMessageContaining("2056");
    assertThat(subscribeDurably("")).isSameAs(old);
  }

  @Test
  void aChangedSelectorLogsTheMessagesThatItDiscards() {
    subscribeDurably("");
    new Program(node).send(new Draft(1, Address.topic("t"))).send(new Draft(2, Address.topic("t")));
    String log =
        CapturedLog.of(
            Subscriptions.class,
            () -> assertThat(subscribeDurably("n = 1").queue().depth()).isZero());
    assertThat(log).contains("Subscription s is replaced", "2 messages");
  }

  @Test
  void topicObjectsAreFoundNearestFirstAsTheyAreDefinedMovedAndDeleted() {
    node.define(ObjectType.TOPIC, "A", "TOPICSTR=a");
    node.define(ObjectType.TOPIC, "AB", "TOPICSTR=a/b/");
    node.define(ObjectType.TOPIC, "ABC", "TOPICSTR=a/bc");
    node.define(ObjectType.TOPIC, "MOVED", "TOPICSTR=a/b/c");
    node.define(ObjectType.TOPIC, "MOVED", "TOPICSTR=x/y");
    node.define(ObjectType.TOPIC, "GONE", "TOPICSTR=a/b");
    var catalog = node.core().catalog();
    catalog.delete(catalog.find(ObjectType.TOPIC, "GONE"), false);
    assertTopicObjects();
    world.settle();
    node.cutPower();
    assertTopicObjects();
  }

  private void assertTopicObjects() {
    TopicTree tree = node.core().catalog().topics();
    assertThat(tree.objectsAbove("a/b/c")).map(Definition::name).containsExactly("AB", "A");
    assertThat(tree.objectsAbove("a/b//")).map(Definition::name).containsExactly("AB", "A");
    assertThat(tree.reachedBy("a/+")).containsExactly("a/b/", "a/bc");
    assertThat(tree.reachedBy("+/y/#")).containsExactly("a", "x/y");
  }
}
