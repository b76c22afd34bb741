package io.postern.manager.admin;

import static org.assertj.core.api.Assertions.assertThat;

import io.postern.manager.definition.Attribute;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

class HelpTest extends Managed {
  @Test
  void goesFromTheVerbsDownToOneAttribute() {
    assertThat(mqsc("help")).containsPattern("RESOLVE +CHANNEL XA").isEqualTo(mqsc(" ? "));
    assertThat(mqsc("HELP RES")).contains("RESOLVE XA(id) ACTION(", "RESOLVE CHANNEL(name)");
    assertThat(mqsc("help def ql;"))
        .contains("DEFINE QLOCAL(name) [LIKE(other)]", "BOTHRESH", "(0 to 999999999, default 12)")
        .doesNotContain("DELETE", "CONNAME");
    assertThat(mqsc("HELP DIS QS")).contains("TYPE(QUEUE|HANDLE)");
    assertThat(mqsc("HELP DURSUB")).contains("on a TOPIC, ASPARENT");
    assertThat(mqsc("HELP NOSHARE")).contains("SHARE is an attribute of QLOCAL, QMODEL");

    assertFails("HELP START QLOCAL").withMessageContaining("START QLOCAL is no command");
    assertFails("HELP QLOCAL(A)").withMessageContaining("syntax error");
  }

  @Test
  void describesEveryAttribute() {
    String help =
        mqsc(Attribute.all().stream().map(one -> "HELP " + one).collect(Collectors.joining("\n")));

    assertThat(Attribute.all()).allSatisfy(one -> assertThat(help).contains(one.description()));
  }
}
