package io.postern.server;

import io.postern.jms.PosternConnectionFactory;
import io.postern.server.testing.Program;
import jakarta.jms.JMSContext;
import java.io.File;
import java.util.List;

/** A JMS application in a JVM of its own, which prints the first text on the queue IN. */
final class ReceivingProgram {
  private ReceivingProgram() {}

  static Program start(String jvmOption, String url) {
    String path =
        Program.jar() + File.pathSeparator + Program.root().resolve("server/target/test-classes");
    return new Program(
        Program.java(List.of(jvmOption, "-cp", path, ReceivingProgram.class.getName(), url)));
  }

  public static void main(String[] arguments) {
    try (JMSContext context = new PosternConnectionFactory(arguments[0]).createContext()) {
      System.out.println(
          context.createConsumer(context.createQueue("IN")).receiveBody(String.class));
    }
  }
}
