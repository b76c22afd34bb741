package io.postern.jms.message;

import java.io.ObjectInputFilter;
import org.jspecify.annotations.Nullable;

/** What a received ObjectMessage may hold: the JDK's value types, and what the option adds. */
public final class AllowedClasses {
  private static final String LIMITS = "maxdepth=24;maxrefs=10000000";
  private static final String VALUE_TYPES =
      "java.lang.*;java.math.*;java.time.**;java.util.*;"
          + "java.sql.Date;java.sql.Time;java.sql.Timestamp;!*";

  /** A hash table is announced before its entries, and may have this many slots to a byte. */
  private static final int SLOTS_PER_BYTE = 4;

  private final ObjectInputFilter patterns;

  private AllowedClasses(ObjectInputFilter patterns) {
    this.patterns = patterns;
  }

  /**
   * Reads the option: patterns and limits of {@link ObjectInputFilter.Config#createFilter}, with
   * commas or semicolons between them.
   *
   * @throws IllegalArgumentException if one is malformed
   */
  public static AllowedClasses of(String option) {
    String added = option.replace(',', ';').replace(" ", "");
    try {
      return new AllowedClasses(
          ObjectInputFilter.Config.createFilter(String.join(";", LIMITS, added, VALUE_TYPES)));
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException(
          "The option allowedClasses is '" + option + "'. Write it as com.example.**,org.x.Y", e);
    }
  }

  Guard guard(int bodyBytes) {
    return new Guard(bodyBytes);
  }

  /** The filter for one reading of one body. It remembers what it turned down. */
  final class Guard implements ObjectInputFilter {
    private final int bodyBytes;
    private @Nullable String objection;

    private Guard(int bodyBytes) {
      this.bodyBytes = bodyBytes;
    }

    @Nullable String objection() {
      return objection;
    }

    @Override
    public Status checkInput(FilterInfo info) {
      Class<?> type = info.serialClass();
      boolean primitives = type != null && type.isArray() && type.getComponentType().isPrimitive();
      if (info.arrayLength() > (long) bodyBytes * (primitives ? 1 : SLOTS_PER_BYTE)) {
        objection = "it claims an array of " + info.arrayLength() + " in " + bodyBytes + " bytes";
        return Status.REJECTED;
      }
      Status status = patterns.checkInput(info);
      if (status == Status.REJECTED && objection == null) {
        objection =
            "%s at depth %s is outside the allowed classes or limits (%s). If you trust it, add it to the connection factory's option allowedClasses"
                .formatted(type == null ? "a reference" : type.getTypeName(), info.depth(), LIMITS);
      }
      return status;
    }
  }
}
