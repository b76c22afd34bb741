package io.postern.jms.message;

import java.io.ObjectInputFilter;
import org.jspecify.annotations.Nullable;

/** What a received ObjectMessage may hold, and how long reading it may take. */
public final class AllowedClasses {
  private static final String LIMITS = "maxdepth=24;maxrefs=10000000";
  private static final String VALUE_TYPES =
      "java.lang.*;java.math.*;java.time.**;java.util.*;"
          + "java.sql.Date;java.sql.Time;java.sql.Timestamp";

  /** A hash table's size is read before its entries, and may be this many slots per body byte. */
  private static final int SLOTS_PER_BYTE = 4;

  /**
   * Sets that share nested sets take exponential time to hash, and a filter cannot see that shape.
   * So reading has a time limit, which is far more than an ordinary body of that length needs.
   */
  private static final long BASE_TIME_NS = 500_000_000;

  private static final long TIME_PER_BYTE_NS = 2_000;

  /** The most time charged between two filter calls, so that a JVM pause counts for little. */
  private static final long LONGEST_STEP_NS = 20_000_000;

  private final ObjectInputFilter patterns;
  private final String option;

  private AllowedClasses(String option, String listed, String implied) {
    this.option = option;
    String added = listed.replace(',', ';').replace(" ", "");
    try {
      patterns =
          ObjectInputFilter.Config.createFilter(String.join(";", LIMITS, added, implied, "!*"));
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException(
          "The option %s is '%s'. Write it as com.example.**,org.x.Y".formatted(option, listed), e);
    }
  }

  /**
   * The JDK's value types, and what the connection factory's option adds: patterns and limits of
   * {@link ObjectInputFilter.Config#createFilter}, with commas or semicolons between them.
   *
   * @throws IllegalArgumentException if one is malformed
   */
  public static AllowedClasses of(String listed) {
    return new AllowedClasses("allowedClasses", listed, VALUE_TYPES);
  }

  /** As {@link #of}, without the value types, for the option of this name. */
  public static AllowedClasses only(String option, String listed) {
    return new AllowedClasses(option, listed, "");
  }

  /** A filter for a body of at most this length. */
  public BodyFilter newFilter(int bodyBytes) {
    return new BodyFilter(bodyBytes);
  }

  /** The filter for one deserialisation of one body. It records why it rejected the body. */
  public final class BodyFilter implements ObjectInputFilter {
    private final int bodyBytes;
    private long lastStepNs = System.nanoTime();
    private long spentNs;
    private @Nullable String rejection;

    private BodyFilter(int bodyBytes) {
      this.bodyBytes = bodyBytes;
    }

    public @Nullable String rejection() {
      return rejection;
    }

    @Override
    public Status checkInput(FilterInfo info) {
      long nowNs = System.nanoTime();
      spentNs += Math.min(nowNs - lastStepNs, LONGEST_STEP_NS);
      lastStepNs = nowNs;
      if (spentNs > BASE_TIME_NS + info.streamBytes() * TIME_PER_BYTE_NS) {
        rejection = "it takes too long to read for its length. Send flatter data";
        return Status.REJECTED;
      }
      Class<?> type = info.serialClass();
      boolean primitives = type != null && type.isArray() && type.getComponentType().isPrimitive();
      if (info.arrayLength() > (long) bodyBytes * (primitives ? 1 : SLOTS_PER_BYTE)) {
        rejection = "it claims an array of " + info.arrayLength() + " in " + bodyBytes + " bytes";
        return Status.REJECTED;
      }
      Status status = patterns.checkInput(info);
      if (status == Status.REJECTED && rejection == null) {
        rejection =
            "%s at depth %s is outside the allowed classes or limits (%s). If you trust it, add it to the option %s"
                .formatted(
                    type == null ? "a reference" : type.getTypeName(),
                    info.depth(),
                    LIMITS,
                    option);
      }
      return status;
    }
  }
}
