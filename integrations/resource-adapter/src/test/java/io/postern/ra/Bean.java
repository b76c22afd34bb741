package io.postern.ra;

import static org.mockito.ArgumentMatchers.any;
import static org.mockito.Mockito.doReturn;
import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.when;

import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageListener;
import jakarta.resource.ResourceException;
import jakarta.resource.spi.endpoint.MessageEndpoint;
import jakarta.resource.spi.endpoint.MessageEndpointFactory;
import java.lang.reflect.Method;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;

/** A message-driven bean with its container. Tests override the steps that should go wrong. */
class Bean {
  /** The text and delivery count of each message whose work took effect. */
  final List<String> done = new CopyOnWriteArrayList<>();

  final MessageEndpointFactory container = mock();

  private final boolean transacted;

  Bean(boolean transacted) throws Exception {
    this.transacted = transacted;
    when(container.isDeliveryTransacted(any())).thenReturn(transacted);
    when(container.getActivationName()).thenReturn("Bean");
    doReturn(Endpoint.class).when(container).getEndpointClass();
    when(container.createEndpoint(any())).thenAnswer(call -> new Endpoint(call.getArgument(0)));
  }

  /** Says whether the session was enlisted. */
  boolean enlist(XAResource resource, Xid xid) throws Exception {
    resource.start(xid, XAResource.TMNOFLAGS);
    return true;
  }

  void work(Message message) throws Exception {}

  void commit(XAResource resource, Xid xid) throws XAException {
    resource.commit(xid, true);
  }

  private final class Endpoint implements MessageEndpoint, MessageListener {
    private final XAResource resource;
    private Xid xid;
    private boolean enlisted;
    private String result;

    Endpoint(XAResource resource) {
      this.resource = resource;
    }

    @Override
    public void beforeDelivery(Method method) throws ResourceException {
      result = null;
      xid = AdapterFixture.newXid();
      try {
        enlisted = transacted && enlist(resource, xid);
      } catch (Exception e) {
        throw new ResourceException(e);
      }
    }

    @Override
    public void onMessage(Message message) {
      try {
        work(message);
        result = message.getBody(String.class) + " " + count(message);
      } catch (Exception e) {
        throw new IllegalStateException(e);
      }
    }

    @Override
    public void afterDelivery() throws ResourceException {
      try {
        if (enlisted && result == null) {
          resource.end(xid, XAResource.TMFAIL);
          resource.rollback(xid);
        } else if (enlisted) {
          resource.end(xid, XAResource.TMSUCCESS);
          commit(resource, xid);
        }
      } catch (XAException e) {
        throw new ResourceException(e);
      }
      if (result != null && enlisted == transacted) {
        done.add(result);
      }
    }

    @Override
    public void release() {}
  }

  static int count(Message message) throws JMSException {
    return message.getIntProperty("JMSXDeliveryCount");
  }
}
