package io.postern.transport.message;

/** What a body holds. The order is part of the message format. */
public enum BodyType {
  NONE,
  /** UTF-8. */
  TEXT,
  BYTES,
  /** One map, as {@link Values#writeMap} writes it. */
  MAP,
  /** Values one after another, as {@link Values#write} writes them. */
  STREAM,
  /** A Java serialisation stream, which only a client ever reads. */
  OBJECT
}
