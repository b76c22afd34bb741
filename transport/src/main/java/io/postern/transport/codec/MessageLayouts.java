package io.postern.transport.codec;

import io.postern.transport.Fields;
import io.postern.transport.codec.FrameLayouts.Layout;
import io.postern.transport.frame.ActionResult;
import io.postern.transport.frame.ConnectionFrame.ActOnMessages;
import io.postern.transport.frame.ConnectionFrame.ImportMessages;
import io.postern.transport.frame.ConnectionFrame.InquireProgress;
import io.postern.transport.frame.ConnectionFrame.ListMessages;
import io.postern.transport.frame.ConnectionFrame.ReadMessage;
import io.postern.transport.frame.ListedMessage;
import io.postern.transport.frame.ManagerFrame.Acted;
import io.postern.transport.frame.ManagerFrame.Imported;
import io.postern.transport.frame.ManagerFrame.Listed;
import io.postern.transport.frame.ManagerFrame.WholeMessage;
import io.postern.transport.frame.MessageAction;
import io.postern.transport.frame.MessageAction.ActionKind;
import io.postern.transport.frame.MessagePage;
import io.postern.transport.frame.MessageSelection;
import io.postern.transport.frame.MessageState;
import io.postern.transport.message.Address;
import io.postern.transport.message.Envelope;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/**
 * The part of {@link FrameLayouts} for an operator's requests about messages, and their answers.
 */
final class MessageLayouts {
  private static final List<MessageState> STATES = List.of(MessageState.values());
  private static final List<ActionKind> KINDS = List.of(ActionKind.values());

  static final Layout<ListMessages> LIST_MESSAGES =
      new Layout<>(
          70,
          (out, f) ->
              write(out.int32(f.request()), f.selection())
                  .text(f.after())
                  .int32(f.limit())
                  .int32(f.maxBodyBytes()),
          in -> new ListMessages(in.int32(), selection(in), in.text(), in.int32(), in.int32()));
  static final Layout<ReadMessage> READ_MESSAGE =
      new Layout<>(
          71,
          (out, f) -> write(out.int32(f.request()), f.selection()),
          in -> new ReadMessage(in.int32(), selection(in)));
  static final Layout<ActOnMessages> ACT_ON_MESSAGES =
      new Layout<>(
          72,
          (out, f) ->
              write(write(out.int32(f.request()), f.action()), f.selection())
                  .int64(f.limit())
                  .flag(f.countOnly()),
          in -> new ActOnMessages(in.int32(), action(in), selection(in), in.int64(), in.flag()));
  static final Layout<ImportMessages> IMPORT_MESSAGES =
      new Layout<>(
          73,
          (out, f) ->
              out.int32(f.request())
                  .address(f.queue())
                  .uuid(f.export())
                  .flag(f.again())
                  .int64(f.first())
                  .list(f.leading(), MessageLayouts::write),
          in ->
              new ImportMessages(
                  in.int32(),
                  in.address(),
                  in.uuid(),
                  in.flag(),
                  in.int64(),
                  in.list(MessageLayouts::envelope),
                  in.message()));
  static final Layout<InquireProgress> INQUIRE_PROGRESS =
      new Layout<>(78, (out, f) -> out.int32(f.request()), in -> new InquireProgress(in.int32()));
  static final Layout<Listed> LISTED =
      new Layout<>(
          74,
          (out, f) -> write(out.int32(f.request()), f.page()),
          in -> new Listed(in.int32(), page(in)));
  static final Layout<WholeMessage> WHOLE_MESSAGE =
      new Layout<>(
          75, (out, f) -> out.int32(f.request()), in -> new WholeMessage(in.int32(), in.message()));
  static final Layout<Acted> ACTED =
      new Layout<>(
          76,
          (out, f) -> write(out.int32(f.request()), f.result()),
          in -> new Acted(in.int32(), result(in)));
  static final Layout<Imported> IMPORTED =
      new Layout<>(
          77,
          (out, f) -> out.int32(f.request()).int32(f.added()).int64(f.total()),
          in -> new Imported(in.int32(), in.int32(), in.int64()));

  private MessageLayouts() {}

  private static FieldWriter write(FieldWriter out, MessageSelection value) {
    out.text(value.name()).flag(value.subscription());
    Fields.writeOptional(out.out(), value.clientId(), Fields::writeText);
    return out.text(value.selector())
        .text(value.search())
        .list(EnumSet.copyOf(value.states()), FieldWriter::choice)
        .text(value.key())
        .text(value.upTo());
  }

  private static FieldWriter write(FieldWriter out, MessageAction value) {
    Fields.writeOptional(out.choice(value.kind()).out(), value.target(), Address::write);
    return out;
  }

  private static void write(FieldWriter out, Envelope value) {
    Fields.writeBytes(out.out(), value.bytes());
  }

  private static void write(FieldWriter out, ListedMessage value) {
    out.text(value.key()).choice(value.state()).int32(value.deliveryCount());
    write(out.int32(value.bodyBytes()).flag(value.whole()), value.message());
  }

  private static void write(FieldWriter out, MessagePage value) {
    out.list(value.messages(), MessageLayouts::write)
        .flag(value.more())
        .text(value.upTo())
        .int64(value.delaysElapsed());
  }

  private static void write(FieldWriter out, ActionResult value) {
    out.int64(value.done())
        .list(
            value.left().entrySet(), (same, left) -> out.text(left.getKey()).int64(left.getValue()))
        .text(value.upTo());
  }

  private static MessageSelection selection(FieldReader in) {
    return new MessageSelection(
        in.text(),
        in.flag(),
        Fields.readOptional(in.in(), Fields::readText),
        in.text(),
        in.text(),
        Set.copyOf(in.list(same -> in.choice(STATES))),
        in.text(),
        in.text());
  }

  private static MessageAction action(FieldReader in) {
    return new MessageAction(in.choice(KINDS), Fields.readOptional(in.in(), Address::read));
  }

  private static Envelope envelope(FieldReader in) {
    Envelope message = Envelope.wrap(Fields.readBytes(in.in()));
    message.verify();
    return message;
  }

  private static ListedMessage listed(FieldReader in) {
    return new ListedMessage(
        in.text(), in.choice(STATES), in.int32(), in.int32(), in.flag(), envelope(in));
  }

  private static MessagePage page(FieldReader in) {
    return new MessagePage(in.list(MessageLayouts::listed), in.flag(), in.text(), in.int64());
  }

  private static ActionResult result(FieldReader in) {
    long done = in.int64();
    Map<String, Long> left = new TreeMap<>();
    in.list(same -> Map.entry(in.text(), in.int64()))
        .forEach(one -> left.put(one.getKey(), one.getValue()));
    return new ActionResult(done, left, in.text());
  }
}
