package io.postern.servers;

import static org.assertj.core.api.Assertions.assertThat;

import io.postern.jms.PosternConnectionFactory;
import io.postern.manager.QueueManager;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.JMSContext;
import jakarta.jms.Queue;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.InputStream;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import javax.naming.InitialContext;
import javax.naming.NamingException;
import org.apache.catalina.Context;
import org.apache.catalina.startup.Tomcat;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("long")
class TomcatIT {
  private static final class Counter extends HttpServlet {
    @Override
    protected void doGet(HttpServletRequest request, HttpServletResponse response)
        throws ServletException {
      try {
        ConnectionFactory factory = InitialContext.doLookup("java:comp/env/jms/Postern");
        Queue orders = InitialContext.doLookup("java:comp/env/jms/Orders");
        try (JMSContext context = factory.createContext()) {
          context.createProducer().send(orders, request.getQueryString());
        }
      } catch (NamingException e) {
        throw new ServletException(e);
      }
    }
  }

  @Test
  void aServletSendsThroughJndiResources(@TempDir Path folder) throws Exception {
    Tomcat tomcat = new Tomcat();
    try (QueueManager manager =
            QueueManager.builder("QM1").data(folder.resolve("qm")).listen(0).start();
        JMSContext context = new PosternConnectionFactory(manager.url()).createContext()) {
      System.setProperty("postern.url", manager.url());
      tomcat.setBaseDir(folder.toString());
      tomcat.setPort(0);
      tomcat.getConnector().setProperty("address", "127.0.0.1");
      tomcat.enableNaming();
      tomcat.setAddDefaultWebXmlToWebapp(false);
      Path application = Files.createDirectory(folder.resolve("shop"));
      Context shop = tomcat.addWebapp("/shop", application.toString());
      shop.setConfigFile(Installation.CONFIGURATION.resolve("tomcat/context.xml").toUri().toURL());
      shop.getJarScanner().setJarScanFilter((type, name) -> false);
      Tomcat.addServlet(shop, "counter", new Counter()).addMapping("/order");
      tomcat.start();

      String order = "http://127.0.0.1:%d/shop/order?book";
      URI uri = URI.create(order.formatted(tomcat.getConnector().getLocalPort()));
      try (InputStream answer = uri.toURL().openStream()) {
        assertThat(answer).isEmpty();
      }

      assertThat(
              context.createConsumer(context.createQueue("ORDERS")).receiveBodyNoWait(String.class))
          .isEqualTo("book");
    } finally {
      System.clearProperty("postern.url");
      tomcat.stop();
      tomcat.destroy();
    }
  }
}
