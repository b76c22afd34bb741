package io.postern.jms.session;

import jakarta.jms.ConnectionMetaData;
import jakarta.jms.Message;
import java.util.Collections;
import java.util.Enumeration;
import java.util.List;

/** What the provider says of itself. */
final class JmsConnectionMetaData implements ConnectionMetaData {
  /** The one source serves Jakarta Messaging 3.1 and, with its packages renamed, JMS 2.0. */
  private static final boolean JAKARTA = Message.class.getName().startsWith("jakarta");

  private static final int PROVIDER_MAJOR = 0;
  private static final int PROVIDER_MINOR = 2;

  @Override
  public String getJMSVersion() {
    return getJMSMajorVersion() + "." + getJMSMinorVersion();
  }

  @Override
  public int getJMSMajorVersion() {
    return JAKARTA ? 3 : 2;
  }

  @Override
  public int getJMSMinorVersion() {
    return JAKARTA ? 1 : 0;
  }

  @Override
  public String getJMSProviderName() {
    return "Postern";
  }

  @Override
  public String getProviderVersion() {
    return PROVIDER_MAJOR + "." + PROVIDER_MINOR;
  }

  @Override
  public int getProviderMajorVersion() {
    return PROVIDER_MAJOR;
  }

  @Override
  public int getProviderMinorVersion() {
    return PROVIDER_MINOR;
  }

  @Override
  public Enumeration<String> getJMSXPropertyNames() {
    return Collections.enumeration(
        List.of("JMSXAppID", "JMSXDeliveryCount", "JMSXGroupID", "JMSXGroupSeq", "JMSXUserID"));
  }
}
