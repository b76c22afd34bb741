package io.postern.replication.jraft;

import com.alipay.sofa.jraft.conf.Configuration;
import com.alipay.sofa.jraft.conf.ConfigurationEntry;
import com.alipay.sofa.jraft.entity.EnumOutter.EntryType;
import com.alipay.sofa.jraft.entity.LogEntry;
import com.alipay.sofa.jraft.entity.LogId;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;

/**
 * A Raft entry as the log stores it: a kind, the term in eight bytes, and then the data, or else
 * the new and the old configuration as two lines of text.
 */
final class StoredEntry {
  private static final byte DATA = 1;
  private static final byte CONFIGURATION = 2;
  private static final int HEADER_BYTES = 1 + Long.BYTES;

  private StoredEntry() {}

  static byte[] encode(LogEntry entry) {
    boolean configures = entry.getType() == EntryType.ENTRY_TYPE_CONFIGURATION;
    ByteBuffer body;
    if (configures) {
      ConfigurationEntry configuration = configurationOf(entry);
      body =
          StandardCharsets.UTF_8.encode(
              configuration.getConf() + "\n" + configuration.getOldConf());
    } else {
      body = entry.getData().duplicate();
    }
    return ByteBuffer.allocate(HEADER_BYTES + body.remaining())
        .put(configures ? CONFIGURATION : DATA)
        .putLong(entry.getId().getTerm())
        .put(body)
        .array();
  }

  static boolean isConfiguration(byte[] stored) {
    return stored[0] == CONFIGURATION;
  }

  static LogEntry decode(long index, byte[] stored) {
    byte[] body = Arrays.copyOfRange(stored, HEADER_BYTES, stored.length);
    LogEntry entry = new LogEntry(EntryType.ENTRY_TYPE_DATA);
    entry.setId(new LogId(index, ByteBuffer.wrap(stored).getLong(1)));
    if (!isConfiguration(stored)) {
      entry.setData(ByteBuffer.wrap(body));
      return entry;
    }
    String[] lines = new String(body, StandardCharsets.UTF_8).split("\n", -1);
    Configuration configuration = new Configuration();
    configuration.parse(lines[0]);
    entry.setType(EntryType.ENTRY_TYPE_CONFIGURATION);
    entry.setPeers(configuration.listPeers());
    entry.setLearners(configuration.listLearners());
    if (configuration.parse(lines[1])) {
      entry.setOldPeers(configuration.listPeers());
      entry.setOldLearners(configuration.listLearners());
    }
    return entry;
  }

  static ConfigurationEntry configurationOf(LogEntry entry) {
    return new ConfigurationEntry(
        entry.getId().copy(),
        new Configuration(entry.getPeers(), entry.getLearners()),
        entry.getOldPeers() == null
            ? new Configuration()
            : new Configuration(entry.getOldPeers(), entry.getOldLearners()));
  }
}
