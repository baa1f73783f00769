<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>org.skybridge</groupId>
    <artifactId>cnf</artifactId>
    <version>0.1.0-SNAPSHOT</version>
    <relativePath>../../cnf</relativePath>
  </parent>
  <artifactId>mavlink</artifactId>

  <dependencies>
    <dependency>
      <groupId>org.skybridge</groupId>
      <artifactId>api</artifactId>
    </dependency>
    <dependency>
      <groupId>org.skybridge</groupId>
      <artifactId>testkit</artifactId>
    </dependency>
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-api</artifactId>
    </dependency>
    <dependency>
      <groupId>info.picocli</groupId>
      <artifactId>picocli</artifactId>
      <version>4.7.7</version>
    </dependency>
    <dependency>
      <groupId>org.skybridge</groupId>
      <artifactId>scheduler</artifactId>
      <version>${project.version}</version>
      <scope>test</scope>
    </dependency>
  </dependencies>
</project>
