package io.postern.servers.shop;

import jakarta.annotation.Resource;
import jakarta.ejb.ActivationConfigProperty;
import jakarta.ejb.MessageDriven;
import jakarta.ejb.MessageDrivenContext;
import jakarta.inject.Inject;
import jakarta.jms.JMSConnectionFactory;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageListener;

/**
 * Ships an order, and fails as the order says. It receives as one user and sends as another, which
 * makes two branches and so a commit in two phases.
 */
@MessageDriven(
    activationConfig = {
      @ActivationConfigProperty(propertyName = "destinationLookup", propertyValue = "jms/Orders"),
      @ActivationConfigProperty(propertyName = "userName", propertyValue = "shipper"),
      @ActivationConfigProperty(propertyName = "password", propertyValue = "dispatch"),
      @ActivationConfigProperty(propertyName = "concurrency", propertyValue = "2")
    })
public class Shipper implements MessageListener {
  @Inject
  @JMSConnectionFactory("jms/Postern")
  private JMSContext context;

  @Resource private MessageDrivenContext container;

  @Override
  public void onMessage(Message message) {
    try {
      String order = message.getBody(String.class);
      int attempt = message.getIntProperty("JMSXDeliveryCount");
      context.createProducer().send(context.createQueue("SHIPMENTS"), order + " " + attempt);
      if (attempt == 1 && order.equals("rollback")) {
        container.setRollbackOnly();
      } else if (attempt == 1 && order.equals("throw")) {
        throw new IllegalStateException("The first attempt fails");
      }
    } catch (JMSException e) {
      throw new IllegalStateException(e);
    }
  }
}
