package io.postern.servers.shop;

import jakarta.annotation.Resource;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.JMSContext;
import jakarta.jms.TransactionRolledBackRuntimeException;
import jakarta.servlet.ServletException;
import jakarta.servlet.annotation.WebServlet;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import jakarta.transaction.Status;
import jakarta.transaction.UserTransaction;
import javax.naming.InitialContext;

/** Goes on sending after its transaction has timed out, and says what became of that. */
@WebServlet("/dawdle")
public class Dawdler extends HttpServlet {
  @Resource private UserTransaction transaction;

  @Override
  protected void doPost(HttpServletRequest request, HttpServletResponse response)
      throws ServletException {
    try {
      ConnectionFactory factory = InitialContext.doLookup("jms/Postern");
      transaction.setTransactionTimeout(2);
      transaction.begin();
      try (JMSContext context = factory.createContext()) {
        int late = 0;
        while (late < 100) {
          context.createProducer().send(context.createQueue("SHIPMENTS"), "late");
          late += transaction.getStatus() == Status.STATUS_ACTIVE ? 0 : 1;
          Thread.sleep(1);
        }
        response.getWriter().print("taken");
      } catch (TransactionRolledBackRuntimeException e) {
        response.getWriter().print("refused");
      } finally {
        transaction.rollback();
        transaction.setTransactionTimeout(0);
      }
    } catch (Exception e) {
      throw new ServletException(e);
    }
  }
}
