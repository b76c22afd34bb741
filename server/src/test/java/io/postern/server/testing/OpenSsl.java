package io.postern.server.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;

/** Makes keys and certificates in a folder, as an operator would. */
public record OpenSsl(Path folder) {
  public void run(String arguments) throws IOException, InterruptedException {
    Process tool =
        new ProcessBuilder(("openssl " + arguments).split(" "))
            .directory(folder.toFile())
            .redirectErrorStream(true)
            .start();
    String output = new String(tool.getInputStream().readAllBytes(), UTF_8);
    assertThat(tool.waitFor()).as(output).isZero();
  }

  /** Writes NAME.key, and NAME.crt for 127.0.0.1. The options may name a signer. */
  public void issue(String name, String options) throws IOException, InterruptedException {
    run("genpkey -algorithm EC -pkeyopt ec_paramgen_curve:P-256 -out " + name + ".key");
    certify(name, options);
  }

  /** Writes NAME.crt for the NAME.key that exists. */
  public void certify(String name, String options) throws IOException, InterruptedException {
    run(
        "req -x509 -key %1$s.key -out %1$s.crt -subj /CN=%1$s -addext subjectAltName=IP:127.0.0.1 %2$s"
            .formatted(name, options)
            .strip());
  }
}
