<subsystem xmlns="urn:jboss:domain:resource-adapters:7.1">
  <resource-adapters>
    <resource-adapter id="postern.rar">
      <archive>postern.rar</archive>
      <transaction-support>XATransaction</transaction-support>
      <config-property name="url">${postern.url}</config-property>
      <config-property name="userName">shop</config-property>
      <config-property name="password">${env.POSTERN_PASSWORD}</config-property>
      <connection-definitions>
        <connection-definition class-name="io.postern.ra.PosternManagedConnectionFactory"
            jndi-name="java:/jms/Postern" pool-name="Postern">
          <security>
            <application/>
          </security>
          <recovery>
            <recover-credential user-name="shop" password="${env.POSTERN_PASSWORD}"/>
          </recovery>
        </connection-definition>
      </connection-definitions>
      <admin-objects>
        <admin-object class-name="io.postern.ra.AdministeredQueue"
            jndi-name="java:/jms/Orders" pool-name="Orders">
          <config-property name="destinationName">ORDERS</config-property>
        </admin-object>
      </admin-objects>
    </resource-adapter>
  </resource-adapters>
</subsystem>
