package io.postern.server.overload;

/**
 * Chooses what one application sends. A run that aims at one limit keeps clear of the other, so it
 * has an allowance of bytes or of copies, which grows with each burst.
 */
final class Bursts {
  private static final int MEGABYTE = 1 << 20;

  private final Limit aim;
  private final Dice dice;
  private final Destinations destinations;

  /** Most of the backlog that reaches the limit is of this one shape. */
  private final Shape filler;

  private final boolean fillsTopics;
  private long allowance;

  Bursts(Limit aim, Dice dice, Destinations destinations) {
    this.aim = aim;
    this.dice = dice;
    this.destinations = destinations;
    allowance = aim == Limit.HEAP ? 8 * MEGABYTE : 10_000;
    fillsTopics = dice.oneIn(2);
    int bodyBytes = aim == Limit.HEAP ? dice.upTo(50) : 1500 * dice.upTo(3000);
    filler = Shape.random(dice, bodyBytes, !fillsTopics).lasting();
  }

  Burst any() {
    return to(destinations.anyTarget(), 2000);
  }

  Burst to(Destinations.Target target, int mostMessages) {
    int bodyBytes = dice.upTo(dice.oneIn(3) ? Shape.MAX_BODY_BYTES : 16_384);
    Shape shape = Shape.random(dice, bodyBytes, target.takesReports() && dice.oneIn(4));
    int count = (int) Math.min(dice.upTo(mostMessages), 1 + 3 * MEGABYTE / shape.bytes());
    long cost = count * (aim == Limit.HEAP ? shape.bytes() : target.subscribers().size());
    allowance += aim == Limit.HEAP ? MEGABYTE / 8 : 100;
    if (cost > allowance) {
      return new Burst(target, Shape.plain(dice.upTo(100)), 1);
    }
    allowance -= cost;
    return new Burst(target, shape, count);
  }

  /** Takes a step towards the limit that is aimed at. */
  Burst filling() {
    Destinations.Target topic = destinations.anyTopic();
    int fanOut = topic.subscribers().size();
    boolean publishes =
        fillsTopics && fanOut > 0 && (aim == Limit.HEAP || filler.bytes() > 2000L * fanOut);
    long count = Math.min(2 * MEGABYTE / filler.bytes(), publishes ? 8000 / fanOut : 2000);
    return new Burst(
        publishes ? topic : destinations.anyPlainQueue(), filler, 1 + (int) Math.min(2000, count));
  }

  /** Short messages, whose refusal shows that a limit has been reached. */
  Burst probe() {
    return new Burst(
        destinations.anyPlainQueue(), Shape.plain(aim == Limit.DISK ? 16_384 : 0), 100);
  }
}
