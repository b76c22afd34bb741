<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.postern</groupId>
    <artifactId>postern-parent</artifactId>
    <version>0.2.0</version>
  </parent>

  <artifactId>postern-manager</artifactId>
  <name>Postern manager</name>
  <description>The queue manager.</description>

  <dependencies>
    <dependency>
      <groupId>io.postern</groupId>
      <artifactId>postern-transport</artifactId>
      <version>${project.version}</version>
      <classifier>plain</classifier>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>io.postern</groupId>
      <artifactId>postern-transport</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>io.postern</groupId>
      <artifactId>postern-store</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>com.carrotsearch</groupId>
      <artifactId>hppc</artifactId>
      <!-- Later versions need Java 21. -->
      <version>0.10.0</version>
    </dependency>
    <dependency>
      <groupId>io.postern</groupId>
      <artifactId>postern-store</artifactId>
      <version>${project.version}</version>
      <type>test-jar</type>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <executions>
          <execution>
            <id>plain</id>
            <phase>package</phase>
            <goals>
              <goal>jar</goal>
            </goals>
            <configuration>
              <classifier>plain</classifier>
            </configuration>
          </execution>
          <execution>
            <!-- The provider's tests run the real client against simulated queue managers. -->
            <goals>
              <goal>test-jar</goal>
            </goals>
            <configuration>
              <includes>
                <include>io/postern/manager/simulation/*</include>
              </includes>
              <excludes>
                <exclude>**/*Test*</exclude>
              </excludes>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-shade-plugin</artifactId>
      </plugin>
      <plugin>
        <groupId>org.moditect</groupId>
        <artifactId>moditect-maven-plugin</artifactId>
      </plugin>
    </plugins>
  </build>
</project>
