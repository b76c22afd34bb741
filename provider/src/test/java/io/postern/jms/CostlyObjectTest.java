package io.postern.jms;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.postern.jms.message.AllowedClasses;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.MessageFormatException;
import jakarta.jms.ObjectMessage;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InvalidClassException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Small bodies that would take hours to read. Hashing ignores an interrupt, hence the threads. */
@Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class CostlyObjectTest {
  @RegisterExtension static final Fixture qm = new Fixture();

  @Test
  void nestedSetsAreRefused() {
    assertRefused(nested(13, HashSet::new), "Send flatter data");
    assertRefused(nested(22, HashSet::new), "Send flatter data");
  }

  @Test
  void nestedListsAreRefusedBeforeASetHashesThem() {
    assertRefused(nested(22, ArrayList::new), "unfold");
  }

  @Test
  void aListThatHoldsItselfIsRefused() {
    List<Object> list = new ArrayList<>();
    HashSet<Object> set = new HashSet<>(List.of(list));
    list.add(list);
    assertRefused(set, "holds itself");
  }

  /** The bridge has only the filter, since another provider reads the stream. */
  @Test
  void theFilterAloneStopsNestedSets() throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (ObjectOutputStream out = new ObjectOutputStream(bytes)) {
      out.writeObject(nested(22, HashSet::new));
    }
    AllowedClasses.BodyFilter guard = AllowedClasses.only("x", "java.**").newFilter(bytes.size());
    ObjectInputStream in = new ObjectInputStream(new ByteArrayInputStream(bytes.toByteArray()));
    in.setObjectInputFilter(guard);
    assertThatThrownBy(in::readObject).isInstanceOf(InvalidClassException.class);
    assertThat(guard.rejection()).contains("too long");
  }

  @Test
  void largeSharedAndCyclicDataIsRead() throws JMSException {
    List<String> shared = new ArrayList<>(List.of("a", "b", "c"));
    HashMap<Integer, Object> rows = new HashMap<>();
    IntStream.range(0, 50_000).forEach(row -> rows.put(row, Map.of("tags", shared, "all", rows)));
    assertThat(((Map<?, ?>) received(rows).getObject()).size()).isEqualTo(50_000);
  }

  /** Four collections to a level, each holding all of the next. It is built without hashing. */
  private static HashSet<Object> nested(int depth, Supplier<Collection<Object>> kind) {
    HashSet<Object> root = new HashSet<>();
    List<Collection<Object>> level = List.of(root);
    for (int i = 0; i < depth; i++) {
      List<Collection<Object>> next = Stream.generate(kind).limit(4).toList();
      IntStream.range(0, 4).forEach(mark -> next.get(mark).add(mark));
      level.forEach(parent -> parent.addAll(next));
      level = next;
    }
    return root;
  }

  private static void assertRefused(Serializable body, String cause) {
    assertThatThrownBy(received(body)::getObject)
        .isInstanceOf(MessageFormatException.class)
        .hasMessageContaining(cause);
  }

  private static ObjectMessage received(Serializable body) {
    try (JMSContext jms = qm.factory("").createContext()) {
      jms.createProducer().send(qm.queue, jms.createObjectMessage(body));
      return (ObjectMessage) jms.createConsumer(qm.queue).receive(Fixture.PATIENCE_MS);
    }
  }
}
