package io.postern.transport;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;

class Utf8Test {
  @Provide
  Arbitrary<String> texts() {
    return Arbitraries.of(0, 0x3f, 0xe9, 0xd7ff, 0xd800, 0xdbff, 0xdc00, 0xdfff, 0xe000, 0xfffd)
        .map(Character::toString)
        .list()
        .ofMaxSize(8)
        .map(parts -> String.join("", parts));
  }

  @Property
  void everyStringComesBackAndWellFormedOnesAreStandard(@ForAll("texts") String text) {
    byte[] bytes = Utf8.encode("a" + text + "b");
    assertThat(Utf8.decode(bytes, 1, bytes.length - 2)).isEqualTo(text);
    assertThat(Arrays.equals(Utf8.encode(text), text.getBytes(UTF_8)))
        .isEqualTo(UTF_8.newEncoder().canEncode(text))
        .isEqualTo(Utf8.isWellFormed(text));
  }
}
