<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>org.skybridge</groupId>
  <artifactId>skybridge</artifactId>
  <version>0.1.0-SNAPSHOT</version>
  <packaging>pom</packaging>

  <modules>
    <module>cnf</module>
    <module>bundles/api</module>
    <module>bundles/frame</module>
    <module>bundles/metrics</module>
    <module>bundles/transport.serial</module>
    <module>bundles/transport.tcp</module>
    <module>bundles/transport.tls</module>
    <module>bundles/transport.udp</module>
    <module>bundles/zenoh</module>
    <module>bundles/bridge</module>
    <module>bundles/dds</module>
    <module>bundles/scheduler</module>
    <module>bundles/router</module>
    <module>bundles/link</module>
    <module>bundles/demo</module>
    <module>bundles/example.app</module>
    <module>bundles/example.transport</module>
    <module>bundles/xrce</module>
    <module>itest/testkit</module>
    <module>bundles/record</module>
    <module>bundles/registry</module>
    <module>bundles/types</module>
    <module>bundles/shell</module>
    <module>bndrun</module>
    <module>itest/felix</module>
    <module>itest/bench</module>
  </modules>
</project>
