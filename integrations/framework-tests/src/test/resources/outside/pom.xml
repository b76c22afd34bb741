<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>shop</groupId>
  <artifactId>shop</artifactId>
  <version>1</version>

  <properties>
    <project.build.sourceEncoding>UTF-8</project.build.sourceEncoding>
    <maven.compiler.release>17</maven.compiler.release>
  </properties>

  <repositories>
    <repository>
      <id>releases</id>
      <url>${releases}</url>
    </repository>
  </repositories>

  <dependencyManagement>
    <dependencies>
      <dependency>
        <groupId>io.postern</groupId>
        <artifactId>postern-bom</artifactId>
        <version>${postern.version}</version>
        <type>pom</type>
        <scope>import</scope>
      </dependency>
    </dependencies>
  </dependencyManagement>

  <dependencies>
    <dependency>
      <groupId>io.postern</groupId>
      <artifactId>postern-provider</artifactId>
    </dependency>
  </dependencies>

  <profiles>
    <profile>
      <id>everything</id>
      <dependencies>
        <dependency>
          <groupId>io.postern</groupId>
          <artifactId>postern-server</artifactId>
        </dependency>
        <dependency>
          <groupId>io.postern</groupId>
          <artifactId>postern-junit</artifactId>
        </dependency>
        <dependency>
          <groupId>io.postern</groupId>
          <artifactId>postern-spring-boot-starter</artifactId>
        </dependency>
        <dependency>
          <groupId>io.postern</groupId>
          <artifactId>postern-resource-adapter</artifactId>
        </dependency>
      </dependencies>
    </profile>
  </profiles>
</project>
