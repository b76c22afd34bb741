package io.postern.transport.codec;

import io.netty.buffer.ByteBuf;
import io.postern.transport.Fields;
import io.postern.transport.Reason;
import io.postern.transport.frame.AckPosition;
import io.postern.transport.frame.BranchId;
import io.postern.transport.frame.Source;
import io.postern.transport.message.Address;
import io.postern.transport.message.Envelope;
import java.util.List;
import java.util.UUID;
import java.util.function.Function;

/** Reads the fields of one frame. On bad input it throws as {@link Fields} does. */
record FieldReader(ByteBuf in, byte[] messageBytes) {
  private static final List<Source.Mode> MODES = List.of(Source.Mode.values());

  /** False where the sender's version of the frame ends. */
  boolean hasMore() {
    return in.isReadable();
  }

  Envelope message() {
    return Envelope.wrap(messageBytes);
  }

  int int32() {
    return in.readInt();
  }

  long int64() {
    return in.readLong();
  }

  boolean flag() {
    return in.readBoolean();
  }

  String text() {
    return Fields.readText(in);
  }

  List<String> texts() {
    return Fields.readList(in, Fields::readText);
  }

  UUID uuid() {
    return Fields.readUuid(in);
  }

  <E extends Enum<E>> E choice(List<E> choices) {
    return Fields.readChoice(in, choices);
  }

  Address address() {
    return Address.read(in);
  }

  Reason reason() {
    return Reason.of(int32());
  }

  Source source() {
    return new Source(address(), choice(MODES), text(), text(), flag());
  }

  AckPosition position() {
    return new AckPosition(int32(), int64());
  }

  List<AckPosition> positions() {
    return Fields.readList(in, same -> position());
  }

  BranchId branch() {
    return BranchId.of(int32(), Fields.readBytes(in), Fields.readBytes(in));
  }

  List<BranchId> branches() {
    return Fields.readList(in, same -> branch());
  }

  <T> List<T> list(Function<FieldReader, T> reader) {
    return Fields.readList(in, same -> reader.apply(this));
  }
}
