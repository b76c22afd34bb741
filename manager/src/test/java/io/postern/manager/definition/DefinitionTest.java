package io.postern.manager.definition;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DefinitionTest {
  private final Definition queue = Definition.of(ObjectType.QLOCAL, "ORDERS");
  private final Definition channel = Definition.of(ObjectType.CHANNEL, "A.TO.B");
  private final Definition sender = channel.with(Attribute.CHLTYPE, "sdr");

  @Test
  void unsetAttributesHaveTheirDefaults() {
    assertThat(queue.values()).isEmpty();
    assertThat(queue.get(Attribute.BOTHRESH)).isEqualTo(12);
    assertThat(queue.get(Attribute.RDLVDLY)).isEqualTo(-1);
    assertThat(queue.get(Attribute.PUT)).isTrue();
    assertThat(queue.get(Attribute.TRIGGER)).isFalse();
    assertThat(queue.with(Attribute.PUT, "DISABLED").without(Attribute.PUT)).isEqualTo(queue);
  }

  @Test
  void valuesAreReadWithTheirTypesAndKeepTheirText() {
    Definition set =
        sender
            .with(Attribute.CONNAME, "a, b(7)")
            .with(Attribute.USEDLQ, false)
            .with(Attribute.BATCHSZ, " 050");
    assertThat(set.get(Attribute.CHLTYPE)).isEqualTo(Choices.ChannelType.SDR);
    assertThat(set.get(Attribute.CONNAME))
        .containsExactly(new ConnectionName("a", 1414), new ConnectionName("b", 7));
    assertThat(set.get(Attribute.USEDLQ)).isFalse();
    assertThat(set.get(Attribute.BATCHSZ)).isEqualTo(50);
    assertThat(set.toString()).endsWith(" CHLTYPE(SDR) CONNAME(a, b(7)) BATCHSZ(50) USEDLQ(NO)");
  }

  @Test
  void aStoredValueLoadsAlthoughItCouldNoLongerBeSet() {
    assertThat(sender.withStored(Attribute.SSLCIPH, "DROPPED").get(Attribute.SSLCIPH))
        .isEqualTo("DROPPED");
  }

  @Test
  void everyConstantIsNamedAfterItsKeyword() throws ReflectiveOperationException {
    for (Attribute<?> attribute : Attribute.all()) {
      assertThat(Attribute.class.getField(attribute.name()).get(null)).isSameAs(attribute);
    }
  }

  @Test
  void everyDefaultIsAValueInItsNormalForm() {
    for (Attribute<?> attribute : Attribute.all()) {
      if (attribute != Attribute.CHLTYPE) {
        assertThat(attribute.kind().normalise(attribute.defaultText()))
            .isEqualTo(attribute.defaultText());
      }
    }
  }

  @ParameterizedTest
  @CsvSource({
    "QLOCAL, MAXDEPTH, ' 007 ', 7",
    "QLOCAL, USAGE, xmitq, XMITQ",
    "QLOCAL, BOQNAME, ' ', ''",
    "QLOCAL, RDLVDLY, auto, AUTO",
    "QLOCAL, DESCR, ' Café  ', ' Café'",
    "TOPIC, PUB, asparent, ASPARENT",
    "QALIAS, CAPEXPRY, nolimit, NOLIMIT",
    "CHANNEL, MAXMSGL, 0, 104857600"
  })
  void valuesAreNormalised(ObjectType type, String keyword, String given, String kept) {
    Attribute<?> attribute = Attribute.named(keyword);
    assertThat(Definition.of(type, "X").with(attribute, given).text(attribute)).isEqualTo(kept);
  }

  @ParameterizedTest
  @CsvSource({
    "QLOCAL, DEFPRTY, 10, from 0 to 9",
    "QLOCAL, MAXDEPTH, -1, whole number",
    "QLOCAL, MAXDEPTH, AUTO, whole number",
    "QLOCAL, MAXDEPTH, 99999999999999999999, whole number",
    "QLOCAL, USAGE, '', 'NORMAL, XMITQ'",
    "QLOCAL, INITQ, A*, cannot contain",
    "QLOCAL, DESCR, a\033b, U+001B",
    "QLOCAL, TRIGSEL, a >, invalid selector at character 4",
    "QLOCAL, RNAME, A, not an attribute of a QLOCAL",
    "CHANNEL, CONNAME, localhost:1414, write host(port)",
    "CHANNEL, CONNAME, localhost(70000), 65535"
  })
  void aWrongValueNamesTheObjectAndTheCause(
      ObjectType type, String keyword, String value, String cause) {
    Attribute<?> attribute = Attribute.named(keyword);
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Definition.of(type, "X").with(attribute, value))
        .withMessageContainingAll(type + "(X)", attribute.name(), cause);
  }

  @Test
  void queuesKeepTheNamesOfOtherBrokersAndChannelsDoNot() {
    assertThat(ObjectType.QLOCAL.checkName("jms:café-orders 1")).isNotEmpty();
    assertThat(ObjectType.QLOCAL.checkName("q".repeat(255))).hasSize(255);
    for (String name : new String[] {"", "a?b", "a*", "a\nb", "q".repeat(256)}) {
      assertThatIllegalArgumentException().isThrownBy(() -> Definition.of(ObjectType.QLOCAL, name));
    }
    for (String name : new String[] {"a:b", "é", "C".repeat(21)}) {
      assertThatIllegalArgumentException()
          .isThrownBy(() -> Definition.of(ObjectType.CHANNEL, name));
    }
  }

  @Test
  void attributesMustMakeSenseTogether() {
    Definition connected = sender.with(Attribute.CONNAME, "b(1415)");
    Definition complete = connected.with(Attribute.XMITQ, "B");
    assertThat(complete.check()).isSameAs(complete);
    assertRefused(channel, "needs CHLTYPE");
    assertRefused(sender, "needs CONNAME");
    assertRefused(connected, "needs XMITQ");
    assertRefused(complete.with(Attribute.MRRTY, "1"), "MRRTY is not an attribute of CHLTYPE(SDR)");
    assertRefused(complete.with(Attribute.PASSWORD, "x"), "needs USERID");
    assertRefused(queue.with(Attribute.BOQNAME, "ORDERS"), "itself");
    assertRefused(Definition.of(ObjectType.QALIAS, "A"), "needs TARGET");
    assertRefused(Definition.of(ObjectType.QREMOTE, "R").with(Attribute.XMITQ, "B"), "RQMNAME");
    assertRefused(Definition.of(ObjectType.TOPIC, "T"), "needs TOPICSTR");
    assertRefused(
        Definition.of(ObjectType.TOPIC, "SYSTEM.BASE.TOPIC").with(Attribute.WILDCARD, "BLOCK"),
        "topics to hide");
  }

  @Test
  void secretsAreNeverShown() {
    Definition secret = sender.with(Attribute.PASSWORD, "sesame");
    assertThat(secret.toString()).contains("PASSWORD").doesNotContain("sesame");
    assertThat(secret.withoutSecrets()).isEqualTo(sender);
    assertThatIllegalArgumentException()
        .isThrownBy(() -> sender.with(Attribute.PASSWORD, "sesame\n"))
        .withMessageNotContaining("sesame");
  }

  @Test
  void aConnectionNameListsAlternatives() {
    assertThat(ConnectionName.parse("mq-1.example (1415), 10.0.0.1,::1(7)"))
        .containsExactly(
            new ConnectionName("mq-1.example", 1415),
            new ConnectionName("10.0.0.1", 1414),
            new ConnectionName("::1", 7));
  }

  private static void assertRefused(Definition definition, String cause) {
    assertThatIllegalArgumentException().isThrownBy(definition::check).withMessageContaining(cause);
  }
}
