package io.postern.benchmarks.load;

import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One figure to measure: a load, and the conditions under which it runs. {@link Workloads} lists
 * them all.
 *
 * @param bytes the size of a body, or zero for the size that was ordered
 * @param standIn see {@link #unthrottled}; null if that is this workload itself
 */
public record Workload(
    String name,
    Group group,
    Setup setup,
    String title,
    Load load,
    int bytes,
    Set<Trait> traits,
    @Nullable Workload standIn) {

  /** What a workload asks of a product, beyond its setup. */
  public enum Trait {
    XA,
    ASYNCHRONOUS_SEND,
    /** The peers' clients are set to wait until each acknowledgement is on disk. */
    CONFIRMED,
    /** It fills or drains a deep queue, which takes longer than the measured time. */
    DEEP,
    NO_PEERS
  }

  static Workload of(Group group, String name, String title, Load load) {
    return new Workload(name, group, Setup.PLAIN, title, load, 0, Set.of(), null);
  }

  Workload on(Setup other) {
    return new Workload(name, group, other, title, load, bytes, traits, standIn);
  }

  Workload sized(int size) {
    return new Workload(name, group, setup, title, load, size, traits, standIn);
  }

  Workload with(Trait trait) {
    return new Workload(name, group, setup, title, load, bytes, Set.of(trait), standIn);
  }

  Workload unthrottledAs(Workload other) {
    return new Workload(name, group, setup, title, load, bytes, traits, other);
  }

  /** The same load in another setup, under a name with a prefix. */
  Workload variant(String prefix, Group otherGroup, Setup otherSetup) {
    return new Workload(prefix + name, otherGroup, otherSetup, title, load, bytes, traits, standIn);
  }

  public boolean has(Trait trait) {
    return traits.contains(trait);
  }

  public boolean usesJournal() {
    return load.persistent();
  }

  /** A similar workload at full speed, used for warm-up and to set a fixed-rate workload's rate. */
  public Workload unthrottled() {
    return standIn == null ? this : standIn;
  }

  /** By name alone, since loads are lambdas. */
  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Workload workload && name.equals(workload.name);
  }

  @Override
  public int hashCode() {
    return name.hashCode();
  }

  @Override
  public String toString() {
    return name;
  }
}
