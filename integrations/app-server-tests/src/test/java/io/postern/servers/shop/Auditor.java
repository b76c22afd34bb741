package io.postern.servers.shop;

import jakarta.annotation.Resource;
import jakarta.ejb.ActivationConfigProperty;
import jakarta.ejb.MessageDriven;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.JMSConnectionFactoryDefinition;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSDestinationDefinition;
import jakarta.jms.Message;
import jakarta.jms.MessageListener;
import jakarta.jms.Queue;

/** Copies the large sales from a topic to a queue, through objects that it defines itself. */
@JMSConnectionFactoryDefinition(
    name = "java:app/jms/Audits",
    resourceAdapter = "postern",
    user = "auditor",
    password = "ledger")
@JMSDestinationDefinition(
    name = "java:app/jms/Audit",
    resourceAdapter = "postern",
    interfaceName = "jakarta.jms.Queue",
    className = "io.postern.ra.AdministeredQueue",
    destinationName = "AUDIT",
    properties =
        "destinationName=AUDIT") // WildFly passes on only this form, and Liberty the other.
@MessageDriven(
    activationConfig = {
      @ActivationConfigProperty(
          propertyName = "connectionFactoryLookup",
          propertyValue = "java:app/jms/Audits"),
      @ActivationConfigProperty(propertyName = "destination", propertyValue = "sales"),
      @ActivationConfigProperty(
          propertyName = "destinationType",
          propertyValue = "jakarta.jms.Topic"),
      @ActivationConfigProperty(propertyName = "messageSelector", propertyValue = "amount > 100"),
      @ActivationConfigProperty(propertyName = "subscriptionDurability", propertyValue = "Durable"),
      @ActivationConfigProperty(propertyName = "subscriptionName", propertyValue = "audit"),
      @ActivationConfigProperty(propertyName = "clientId", propertyValue = "shop")
    })
public class Auditor implements MessageListener {
  @Resource(lookup = "java:app/jms/Audits")
  private ConnectionFactory factory;

  @Resource(lookup = "java:app/jms/Audit")
  private Queue audit;

  @Override
  public void onMessage(Message sale) {
    try (JMSContext context = factory.createContext()) {
      context.createProducer().send(audit, sale);
    }
  }
}
