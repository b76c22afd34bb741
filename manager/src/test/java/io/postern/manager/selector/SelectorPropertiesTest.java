package io.postern.manager.selector;

import static org.assertj.core.api.Assertions.assertThat;

import io.postern.manager.selector.ReferenceSelectors.Term;
import java.util.List;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

class SelectorPropertiesTest {
  private static final List<String> FRAGMENTS =
      List.of(
          "(",
          ")",
          "'",
          "''",
          ",",
          " NOT ",
          " AND ",
          " IS ",
          " IN ",
          " LIKE ",
          " ESCAPE ",
          " NULL",
          "=",
          "<",
          "-",
          ".",
          "0x",
          "0b",
          "0",
          "e",
          "p",
          "L",
          "_",
          "%",
          "\0",
          "\ud83d",
          "é",
          " ",
          "");

  @Property(tries = 2_000, seed = "1")
  void agreesWithTheReference(@ForAll Random random) {
    ReferenceSelectors reference = new ReferenceSelectors(random);
    for (int i = 0; i < 20; i++) {
      Term term = reference.condition(i % 4);
      boolean isTrue = Selector.parse(term.text()).matches(reference.message::get);
      boolean isFalse = Selector.parse("NOT (" + term.text() + ")").matches(reference.message::get);
      assertThat(List.of(isTrue, isFalse))
          .as("%s on %s", term.text(), reference.message)
          .isEqualTo(
              List.of(Boolean.TRUE.equals(term.value()), Boolean.FALSE.equals(term.value())));
    }
  }

  @Property(tries = 2_000, seed = "3")
  void aMessageThatMatchesHasEveryRequiredValue(@ForAll Random random) {
    ReferenceSelectors reference = new ReferenceSelectors(random);
    for (int i = 0; i < 20; i++) {
      Selector selector = Selector.parse(reference.condition(i % 3).text());
      if (selector.matches(reference.message::get)) {
        selector
            .requiredValues()
            .forEach(
                (name, key) ->
                    assertThat(Selector.keyOf(reference.message.get(name)))
                        .as("%s on %s", selector, reference.message)
                        .isEqualTo(key));
      }
    }
  }

  @Property(tries = 2_000, seed = "2")
  void damagedSelectorsAreRefusedOrEvaluate(@ForAll Random random) {
    ReferenceSelectors reference = new ReferenceSelectors(random);
    for (int i = 0; i < 10; i++) {
      StringBuilder text = new StringBuilder(reference.condition(i % 3).text());
      for (int edits = 1 + random.nextInt(3); edits > 0; edits--) {
        int at = random.nextInt(text.length() + 1);
        text.replace(at, at + random.nextInt(3), FRAGMENTS.get(random.nextInt(FRAGMENTS.size())));
      }
      try {
        boolean matches = Selector.parse(text.toString()).matches(reference.message::get);
        if (!text.toString().isBlank()) {
          assertThat(Selector.parse("NOT NOT (" + text + ")").matches(reference.message::get))
              .isEqualTo(matches);
        }
      } catch (SelectorException e) {
        int position = Integer.parseInt(e.getMessage().split("\\D+", 3)[1]);
        assertThat(position).as("%s", text).isBetween(1, text.length() + 1);
        assertThat(e.getMessage()).doesNotContainPattern("\\p{Cc}");
      }
    }
  }
}
