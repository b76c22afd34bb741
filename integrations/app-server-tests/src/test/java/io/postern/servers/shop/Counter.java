package io.postern.servers.shop;

import jakarta.jms.Connection;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.JMSException;
import jakarta.jms.Queue;
import jakarta.jms.Session;
import jakarta.servlet.ServletException;
import jakarta.servlet.annotation.WebServlet;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import javax.naming.InitialContext;
import javax.naming.NamingException;

/** Places an order through JNDI and the classic API, with no transaction. */
@WebServlet("/order")
public class Counter extends HttpServlet {
  @Override
  protected void doPost(HttpServletRequest request, HttpServletResponse response)
      throws ServletException, IOException {
    try {
      ConnectionFactory factory = InitialContext.doLookup("jms/Postern");
      Queue orders = InitialContext.doLookup("jms/Orders");
      try (Connection connection = factory.createConnection()) {
        Session session = connection.createSession();
        session.createProducer(orders).send(session.createTextMessage(request.getQueryString()));
        response.getWriter().print(connection.getMetaData().getJMSVersion());
      }
    } catch (JMSException | NamingException e) {
      throw new ServletException(e);
    }
  }
}
