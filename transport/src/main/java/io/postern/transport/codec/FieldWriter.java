package io.postern.transport.codec;

import io.netty.buffer.ByteBuf;
import io.postern.transport.Fields;
import io.postern.transport.Reason;
import io.postern.transport.frame.AckPosition;
import io.postern.transport.frame.BranchId;
import io.postern.transport.frame.Source;
import io.postern.transport.message.Address;
import java.util.Collection;
import java.util.List;
import java.util.UUID;
import java.util.function.BiConsumer;

/** Writes the fields of one frame. {@link FieldReader} has a method of the same name for each. */
record FieldWriter(ByteBuf out) {

  FieldWriter int32(int value) {
    out.writeInt(value);
    return this;
  }

  FieldWriter int64(long value) {
    out.writeLong(value);
    return this;
  }

  FieldWriter flag(boolean value) {
    out.writeBoolean(value);
    return this;
  }

  FieldWriter text(String value) {
    Fields.writeText(out, value);
    return this;
  }

  FieldWriter texts(List<String> value) {
    Fields.writeList(out, value, Fields::writeText);
    return this;
  }

  FieldWriter uuid(UUID value) {
    Fields.writeUuid(out, value);
    return this;
  }

  FieldWriter choice(Enum<?> value) {
    Fields.writeChoice(out, value);
    return this;
  }

  FieldWriter address(Address value) {
    Address.write(out, value);
    return this;
  }

  FieldWriter reason(Reason value) {
    return int32(value.code());
  }

  FieldWriter source(Source value) {
    return address(value.address())
        .choice(value.mode())
        .text(value.selector())
        .text(value.subscription())
        .flag(value.noLocal());
  }

  FieldWriter position(AckPosition value) {
    return int32(value.consumer()).int64(value.tag());
  }

  FieldWriter positions(List<AckPosition> value) {
    Fields.writeList(out, value, (same, item) -> position(item));
    return this;
  }

  FieldWriter branch(BranchId value) {
    out.writeInt(value.format());
    Fields.writeBytes(out, value.getGlobalTransactionId());
    Fields.writeBytes(out, value.getBranchQualifier());
    return this;
  }

  FieldWriter branches(List<BranchId> value) {
    Fields.writeList(out, value, (same, item) -> branch(item));
    return this;
  }

  <T> FieldWriter list(Collection<T> items, BiConsumer<FieldWriter, T> writer) {
    Fields.writeList(out, items, (same, item) -> writer.accept(this, item));
    return this;
  }
}
