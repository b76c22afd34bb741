<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.postern</groupId>
    <artifactId>postern-parent</artifactId>
    <version>0.2.0</version>
  </parent>

  <artifactId>postern-samples</artifactId>
  <name>Postern samples</name>
  <description>Small programs to copy.</description>

  <properties>
    <maven.deploy.skip>true</maven.deploy.skip>
  </properties>

  <dependencies>
    <dependency>
      <groupId>io.postern</groupId>
      <artifactId>postern-server</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>io.postern</groupId>
      <artifactId>postern-server</artifactId>
      <version>${project.version}</version>
      <type>test-jar</type>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-failsafe-plugin</artifactId>
      </plugin>
    </plugins>
  </build>
</project>
