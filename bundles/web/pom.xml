<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>org.skybridge</groupId>
    <artifactId>cnf</artifactId>
    <version>0.1.0-SNAPSHOT</version>
    <relativePath>../../cnf</relativePath>
  </parent>
  <artifactId>web</artifactId>

  <dependencies>
    <dependency>
      <groupId>org.skybridge</groupId>
      <artifactId>api</artifactId>
    </dependency>
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-api</artifactId>
    </dependency>
    <dependency>
      <groupId>com.fasterxml.jackson.core</groupId>
      <artifactId>jackson-core</artifactId>
    </dependency>
    <!-- These two are embedded: see bnd.bnd. -->
    <dependency>
      <groupId>io.netty</groupId>
      <artifactId>netty-codec-http</artifactId>
      <version>4.2.21.Final</version>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>org.webjars.npm</groupId>
      <artifactId>uplot</artifactId>
      <!-- PageFiles names the version too. -->
      <version>1.6.30</version>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>org.skybridge</groupId>
      <artifactId>testkit</artifactId>
    </dependency>
    <dependency>
      <groupId>org.skybridge</groupId>
      <artifactId>registry</artifactId>
      <version>${project.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.skybridge</groupId>
      <artifactId>types</artifactId>
      <version>${project.version}</version>
      <scope>test</scope>
    </dependency>
  </dependencies>
</project>
