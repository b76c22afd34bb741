package io.postern.manager.catalog;

import io.netty.buffer.ByteBuf;
import io.postern.manager.definition.Attribute;
import io.postern.manager.definition.Definition;
import io.postern.manager.definition.ObjectType;
import io.postern.transport.Fields;
import java.util.EnumMap;
import java.util.Map;

/**
 * A definition as the journal keeps it, with types and attributes by name.
 *
 * @param queueId for a local queue, the id in its messages' records
 */
record CatalogEntry(Definition definition, int queueId) {
  static void write(ByteBuf out, CatalogEntry entry) {
    Fields.writeText(out, entry.definition.type().name());
    Fields.writeText(out, entry.definition.name());
    out.writeInt(entry.queueId);
    entry
        .definition
        .values()
        .forEach(
            (attribute, value) -> {
              Fields.writeText(out, attribute.name());
              Fields.writeText(out, value);
            });
  }

  static CatalogEntry read(ByteBuf in) {
    ObjectType type = ObjectType.valueOf(Fields.readText(in));
    String name = Fields.readText(in);
    int queueId = in.readInt();
    Map<Attribute, String> values = new EnumMap<>(Attribute.class);
    while (in.isReadable()) {
      values.put(Attribute.valueOf(Fields.readText(in)), Fields.readText(in));
    }
    return new CatalogEntry(new Definition(type, name, values), queueId);
  }
}
