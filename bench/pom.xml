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

  <artifactId>sugarcube-bench</artifactId>
  <name>Sugarcube benchmarks</name>
  <description>Sugarcube against its peers, measured in one run.</description>

  <!-- Only the command-line archive ships this module. -->
  <properties>
    <maven.deploy.skip>true</maven.deploy.skip>
    <maven.javadoc.skip>true</maven.javadoc.skip>
    <!-- These tests check what the optimising compiler makes of the cpu driver's kernels. -->
    <test.jit>-XX:TieredStopAtLevel=4</test.jit>
  </properties>

  <dependencies>
    <dependency>
      <groupId>dev.sugarcube</groupId>
      <artifactId>sugarcube</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.sugarcube</groupId>
      <artifactId>sugarcube-kernels</artifactId>
    </dependency>
    <dependency>
      <groupId>com.github.wendykierp</groupId>
      <artifactId>JTransforms</artifactId>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <configuration>
          <environmentVariables>
            <!-- For the short-lived JVMs that benchmarks start. -->
            <JAVA_TOOL_OPTIONS>-XX:TieredStopAtLevel=1 -XX:+UseSerialGC</JAVA_TOOL_OPTIONS>
          </environmentVariables>
          <systemPropertyVariables>
            <project.root>${project.basedir}/..</project.root>
          </systemPropertyVariables>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
