<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0"
         xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.sugarcube</groupId>
    <artifactId>sugarcube-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>sugarcube-kernels</artifactId>
  <name>Sugarcube kernels</name>
  <description>Ready kernels, written in Java on the public API.</description>

  <properties>
    <test.forks>2</test.forks>
    <!-- No GPU runs the algorithms that cpu gets, so their PTX is not worth checking. -->
    <test.flags>-Dsugarcube.test.cpuHasOwnKernels=true</test.flags>
  </properties>

  <dependencies>
    <dependency>
      <groupId>dev.sugarcube</groupId>
      <artifactId>sugarcube</artifactId>
    </dependency>
    <dependency>
      <groupId>com.github.wendykierp</groupId>
      <artifactId>JTransforms</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <profiles>
    <!-- A profile, since a build without tests does not make the test helpers. -->
    <profile>
      <id>test-helpers</id>
      <activation>
        <property>
          <name>!maven.test.skip</name>
        </property>
      </activation>
      <dependencies>
        <dependency>
          <groupId>dev.sugarcube</groupId>
          <artifactId>sugarcube</artifactId>
          <version>${project.version}</version>
          <type>test-jar</type>
          <scope>test</scope>
        </dependency>
      </dependencies>
    </profile>
  </profiles>
</project>
