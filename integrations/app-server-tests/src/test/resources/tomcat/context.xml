<Context>
  <Resource name="jms/Postern" type="jakarta.jms.ConnectionFactory"
      factory="io.postern.jndi.PosternObjectFactory" url="${postern.url}"/>
  <Resource name="jms/Orders" type="jakarta.jms.Queue"
      factory="io.postern.jndi.PosternObjectFactory" physicalName="ORDERS"/>
</Context>
