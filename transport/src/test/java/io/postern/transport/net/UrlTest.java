package io.postern.transport.net;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class UrlTest {
  @Test
  void readsHostsInOrderWithTheDefaultPort() {
    assertThat(Url.parse(" TCP://one:1, two,[::1]:3,tcp://four:4/ ").hosts())
        .map(host -> host.getHostString() + " " + host.getPort())
        .containsExactly("one 1", "two 1414", "::1 3", "four 4");
  }

  @Test
  void readsOptionsAndKeepsAPlusSign() {
    Url url = Url.parse("vm://QM1?data=C:\\my%20data/é&password=a+b=c&&empty=");
    assertThat(url.scheme()).isEqualTo(Url.Scheme.VM);
    assertThat(url.options())
        .isEqualTo(Map.of("data", "C:\\my data/é", "password", "a+b=c", "empty", ""));
    assertThat(url).hasToString("vm://QM1");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "localhost:1414|scheme://place",
        "tcp://|scheme://place",
        "amqp://host|'amqp' is unknown",
        "tcp://host:0|port 0",
        "tcp://host:70000|port 70000",
        "tcp://a,,b|host:port",
        "tcp://a,tls://b|different schemes",
        "tls://a,tcp://b|different schemes",
        "tcp://me:secret@host|host:port",
        "tcp://host?flag|key=value"
      })
  void namesWhatIsWrongAndShowsNoPassword(String url, String cause) {
    assertThatThrownBy(() -> Url.parse(url.contains("?") ? url : url + "?password=secret"))
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContaining(cause)
        .hasMessageNotContaining("secret");
  }

  @Test
  void aBrokenEscapeNamesItsOptionAndNotItsValue() {
    assertThatThrownBy(() -> Url.parse("tcp://host?password=se%cret"))
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContainingAll("password", "%25")
        .hasMessageNotContaining("cr");
  }
}
