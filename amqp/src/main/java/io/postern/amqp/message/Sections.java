package io.postern.amqp.message;

import java.nio.ByteBuffer;
import java.util.EnumMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Where the sections of a valid message are. They may come in any order, as some clients' do. */
final class Sections {
  private final byte[] bytes;
  private final Map<Section, Value> contents = new EnumMap<>(Section.class);
  private @Nullable Section bodyKind;
  private int bodyStart;
  private int bodyEnd;
  private int bodySections;

  /** Checks a whole message, and refuses one that is malformed. */
  Sections(byte[] bytes, int from, int to) {
    this.bytes = bytes;
    Validator validator = new Validator(bytes);
    for (int offset = from; offset < to; ) {
      Value section = validator.check(offset, to);
      Section kind = Section.of(section);
      Value content = kind.checked(section.descriptor().next());
      boolean repeated = contents.putIfAbsent(kind, content) != null;
      int end = content.end();
      if (kind.isBody()) {
        addToBody(kind, offset, end);
      } else if (repeated) {
        throw Validator.malformed("it has two %s sections".formatted(kind));
      }
      offset = end;
    }
  }

  private void addToBody(Section kind, int start, int end) {
    if (bodyKind == null) {
      bodyKind = kind;
      bodyStart = start;
    } else if (kind != bodyKind || kind == Section.VALUE || start != bodyEnd) {
      throw Validator.malformed("its %s section begins a second body".formatted(kind));
    }
    bodyEnd = end;
    bodySections++;
  }

  /** What the first section of a kind holds. */
  Value get(Section kind) {
    return contents.getOrDefault(kind, Value.NULL);
  }

  /** The kind of the body's sections, or null if it has none. */
  @Nullable Section bodyKind() {
    return bodyKind;
  }

  int bodySections() {
    return bodySections;
  }

  /** A view of the body's sections, as they were encoded. */
  ByteBuffer encodedBody() {
    return ByteBuffer.wrap(bytes, bodyStart, bodyEnd - bodyStart);
  }
}
