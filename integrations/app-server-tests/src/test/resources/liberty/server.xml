<server>
  <include location="features.xml"/>
  <httpEndpoint id="defaultHttpEndpoint" host="127.0.0.1" httpPort="${http.port}" httpsPort="-1"/>
  <transaction heuristicRetryInterval="5s"/>

  <resourceAdapter id="postern" location="${server.config.dir}/postern.rar">
    <properties.postern url="${postern.url}" userName="shop" password="${env.POSTERN_PASSWORD}"/>
  </resourceAdapter>

  <jmsConnectionFactory jndiName="jms/Postern">
    <properties.postern/>
  </jmsConnectionFactory>
  <jmsQueue id="orders" jndiName="jms/Orders">
    <properties.postern destinationName="ORDERS"/>
  </jmsQueue>
  <jmsTopic id="sales" jndiName="jms/Sales">
    <properties.postern destinationName="sales"/>
  </jmsTopic>

  <jmsActivationSpec id="shop/Shipper">
    <properties.postern/>
  </jmsActivationSpec>
  <jmsActivationSpec id="shop/Auditor">
    <properties.postern/>
  </jmsActivationSpec>

  <webApplication location="shop.war"/>
</server>
