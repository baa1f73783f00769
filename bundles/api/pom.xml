<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>org.skybridge</groupId>
    <artifactId>cnf</artifactId>
    <version>0.1.0-SNAPSHOT</version>
    <relativePath>../../cnf</relativePath>
  </parent>
  <artifactId>api</artifactId>

  <dependencies>
    <dependency>
      <groupId>net.java.dev.jna</groupId>
      <artifactId>jna</artifactId>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>org.snakeyaml</groupId>
      <artifactId>snakeyaml-engine</artifactId>
    </dependency>
  </dependencies>

  <profiles>
    <!-- -Dbaseline=VERSION fails the build if a package differs from that release by more than its @Version says. -->
    <profile>
      <id>baseline</id>
      <activation>
        <property>
          <name>baseline</name>
        </property>
      </activation>
      <build>
        <plugins>
          <plugin>
            <groupId>biz.aQute.bnd</groupId>
            <artifactId>bnd-baseline-maven-plugin</artifactId>
            <version>${bnd.version}</version>
            <executions>
              <execution>
                <goals>
                  <goal>baseline</goal>
                </goals>
                <configuration>
                  <base>
                    <version>${baseline}</version>
                  </base>
                </configuration>
              </execution>
            </executions>
          </plugin>
        </plugins>
      </build>
    </profile>
  </profiles>
</project>
