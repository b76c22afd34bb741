<jboss-deployment-structure>
  <deployment>
    <dependencies>
      <module name="deployment.postern.rar"/>
    </dependencies>
  </deployment>
</jboss-deployment-structure>
