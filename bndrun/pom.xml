<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>org.skybridge</groupId>
    <artifactId>cnf</artifactId>
    <version>0.1.0-SNAPSHOT</version>
    <relativePath>../cnf</relativePath>
  </parent>
  <artifactId>bndrun</artifactId>

  <properties>
    <scr.version>2.2.12</scr.version>
    <configadmin.version>1.9.26</configadmin.version>
    <gogo.runtime.version>1.1.6</gogo.runtime.version>
    <component.version>1.5.1</component.version>
    <promise.version>1.3.0</promise.version>
    <function.version>1.2.0</function.version>
  </properties>

  <dependencies>
    <!-- The product's bundles. Each also has a line under -runrequires in skybridge.bndrun. -->
    <dependency><groupId>org.skybridge</groupId><artifactId>api</artifactId><version>${project.version}</version></dependency>
    <dependency><groupId>org.skybridge</groupId><artifactId>demo</artifactId><version>${project.version}</version></dependency>
    <dependency><groupId>org.skybridge</groupId><artifactId>bridge</artifactId><version>${project.version}</version></dependency>
    <dependency><groupId>org.skybridge</groupId><artifactId>dds</artifactId><version>${project.version}</version></dependency>
    <dependency><groupId>org.skybridge</groupId><artifactId>frame</artifactId><version>${project.version}</version></dependency>
    <dependency><groupId>org.skybridge</groupId><artifactId>mavlink</artifactId><version>${project.version}</version></dependency>
    <dependency><groupId>org.skybridge</groupId><artifactId>xrce</artifactId><version>${project.version}</version></dependency>
    <dependency><groupId>org.skybridge</groupId><artifactId>metrics</artifactId><version>${project.version}</version></dependency>
    <dependency><groupId>org.skybridge</groupId><artifactId>record</artifactId><version>${project.version}</version></dependency>
    <dependency><groupId>org.skybridge</groupId><artifactId>registry</artifactId><version>${project.version}</version></dependency>
    <dependency><groupId>org.skybridge</groupId><artifactId>link</artifactId><version>${project.version}</version></dependency>
    <dependency><groupId>org.skybridge</groupId><artifactId>router</artifactId><version>${project.version}</version></dependency>
    <dependency><groupId>org.skybridge</groupId><artifactId>scheduler</artifactId><version>${project.version}</version></dependency>
    <dependency><groupId>org.skybridge</groupId><artifactId>shell</artifactId><version>${project.version}</version></dependency>
    <dependency><groupId>org.skybridge</groupId><artifactId>systemd</artifactId><version>${project.version}</version></dependency>
    <dependency><groupId>org.skybridge</groupId><artifactId>transport.serial</artifactId><version>${project.version}</version></dependency>
    <dependency><groupId>org.skybridge</groupId><artifactId>transport.tcp</artifactId><version>${project.version}</version></dependency>
    <dependency><groupId>org.skybridge</groupId><artifactId>transport.tls</artifactId><version>${project.version}</version></dependency>
    <dependency><groupId>org.skybridge</groupId><artifactId>transport.can</artifactId><version>${project.version}</version></dependency>
    <dependency><groupId>org.skybridge</groupId><artifactId>transport.udp</artifactId><version>${project.version}</version></dependency>
    <dependency><groupId>org.skybridge</groupId><artifactId>types</artifactId><version>${project.version}</version></dependency>
    <dependency><groupId>org.skybridge</groupId><artifactId>translate</artifactId><version>${project.version}</version></dependency>
    <dependency><groupId>org.skybridge</groupId><artifactId>web</artifactId><version>${project.version}</version></dependency>
    <dependency><groupId>org.skybridge</groupId><artifactId>zenoh</artifactId><version>${project.version}</version></dependency>

    <!-- What they run on. The resolver also sees the libraries that the bundles depend on. -->
    <dependency>
      <groupId>org.apache.felix</groupId>
      <artifactId>org.apache.felix.scr</artifactId>
      <version>${scr.version}</version>
      <scope>runtime</scope>
      <exclusions><exclusion><groupId>*</groupId><artifactId>*</artifactId></exclusion></exclusions>
    </dependency>
    <dependency>
      <groupId>org.apache.felix</groupId>
      <artifactId>org.apache.felix.configadmin</artifactId>
      <version>${configadmin.version}</version>
      <scope>runtime</scope>
      <exclusions><exclusion><groupId>*</groupId><artifactId>*</artifactId></exclusion></exclusions>
    </dependency>
    <dependency>
      <groupId>org.apache.felix</groupId>
      <artifactId>org.apache.felix.gogo.runtime</artifactId>
      <version>${gogo.runtime.version}</version>
      <scope>runtime</scope>
      <exclusions><exclusion><groupId>*</groupId><artifactId>*</artifactId></exclusion></exclusions>
    </dependency>
    <dependency>
      <groupId>org.apache.felix</groupId>
      <artifactId>org.apache.felix.gogo.command</artifactId>
      <version>1.1.2</version>
      <scope>runtime</scope>
      <exclusions><exclusion><groupId>*</groupId><artifactId>*</artifactId></exclusion></exclusions>
    </dependency>
    <dependency>
      <groupId>org.apache.felix</groupId>
      <artifactId>org.apache.felix.gogo.shell</artifactId>
      <version>1.1.4</version>
      <scope>runtime</scope>
      <exclusions><exclusion><groupId>*</groupId><artifactId>*</artifactId></exclusion></exclusions>
    </dependency>
    <dependency>
      <groupId>org.osgi</groupId>
      <artifactId>org.osgi.service.component</artifactId>
      <version>${component.version}</version>
      <scope>runtime</scope>
      <exclusions><exclusion><groupId>*</groupId><artifactId>*</artifactId></exclusion></exclusions>
    </dependency>
    <dependency>
      <groupId>org.osgi</groupId>
      <artifactId>org.osgi.util.promise</artifactId>
      <version>${promise.version}</version>
      <scope>runtime</scope>
      <exclusions><exclusion><groupId>*</groupId><artifactId>*</artifactId></exclusion></exclusions>
    </dependency>
    <dependency>
      <groupId>org.osgi</groupId>
      <artifactId>org.osgi.util.function</artifactId>
      <version>${function.version}</version>
      <scope>runtime</scope>
      <exclusions><exclusion><groupId>*</groupId><artifactId>*</artifactId></exclusion></exclusions>
    </dependency>
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-jdk14</artifactId>
      <version>${slf4j.version}</version>
      <scope>runtime</scope>
    </dependency>

    <!-- The launcher's class path. -->
    <dependency>
      <groupId>org.apache.felix</groupId>
      <artifactId>org.apache.felix.framework</artifactId>
      <version>7.0.5</version>
    </dependency>
    <dependency>
      <groupId>info.picocli</groupId>
      <artifactId>picocli</artifactId>
      <version>4.7.7</version>
    </dependency>
    <dependency>
      <groupId>org.jline</groupId>
      <artifactId>jline</artifactId>
      <!-- 3.23 takes a real terminal for a dumb one. -->
      <version>3.21.0</version>
    </dependency>

    <dependency>
      <groupId>org.skybridge</groupId>
      <artifactId>testkit</artifactId>
    </dependency>
  </dependencies>

  <build>
    <finalName>launcher</finalName>
    <plugins>
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <configuration>
          <archive>
            <manifest>
              <mainClass>org.skybridge.launcher.Main</mainClass>
              <addDefaultImplementationEntries>true</addDefaultImplementationEntries>
            </manifest>
            <manifestEntries>
              <!-- The core bundles, with all that they import. See ClassPathBundles. -->
              <Class-Path>felix.jar picocli.jar ../bundles/api-${project.version}.jar ../bundles/scheduler-${project.version}.jar ../bundles/registry-${project.version}.jar ../bundles/router-${project.version}.jar ../bundles/link-${project.version}.jar ../bundles/frame-${project.version}.jar ../bundles/bridge-${project.version}.jar ../bundles/types-${project.version}.jar ../bundles/xrce-${project.version}.jar ../bundles/zenoh-${project.version}.jar ../bundles/dds-${project.version}.jar ../bundles/transport.udp-${project.version}.jar ../bundles/transport.tcp-${project.version}.jar ../bundles/transport.serial-${project.version}.jar ../bundles/slf4j-api-${slf4j.version}.jar ../bundles/slf4j-jdk14-${slf4j.version}.jar ../bundles/snakeyaml-engine-${snakeyaml.version}.jar ../bundles/jna-${jna.version}.jar ../bundles/jackson-core-${jackson.version}.jar ../bundles/org.apache.felix.scr-${scr.version}.jar ../bundles/org.osgi.service.component-${component.version}.jar ../bundles/org.osgi.util.function-${function.version}.jar ../bundles/org.osgi.util.promise-${promise.version}.jar ../bundles/org.apache.felix.configadmin-${configadmin.version}.jar ../bundles/org.apache.felix.gogo.runtime-${gogo.runtime.version}.jar jline.jar</Class-Path>
              <Add-Opens>java.base/java.net java.base/java.security</Add-Opens>
              <Enable-Native-Access>ALL-UNNAMED</Enable-Native-Access>
            </manifestEntries>
          </archive>
        </configuration>
      </plugin>
      <plugin>
        <groupId>biz.aQute.bnd</groupId>
        <artifactId>bnd-resolver-maven-plugin</artifactId>
        <version>${bnd.version}</version>
        <executions>
          <execution>
            <phase>package</phase>
            <goals>
              <goal>resolve</goal>
            </goals>
            <configuration>
              <bndruns>
                <bndrun>skybridge.bndrun</bndrun>
              </bndruns>
              <failOnChanges>false</failOnChanges>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <groupId>biz.aQute.bnd</groupId>
        <artifactId>bnd-export-maven-plugin</artifactId>
        <version>${bnd.version}</version>
        <executions>
          <execution>
            <phase>package</phase>
            <goals>
              <goal>export</goal>
            </goals>
            <configuration>
              <bndruns>
                <bndrun>skybridge.bndrun</bndrun>
              </bndruns>
              <exporter>bnd.runbundles</exporter>
              <attach>false</attach>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <groupId>biz.aQute.bnd</groupId>
        <artifactId>bnd-indexer-maven-plugin</artifactId>
        <version>${bnd.version}</version>
        <executions>
          <execution>
            <phase>package</phase>
            <goals>
              <goal>local-index</goal>
            </goals>
            <configuration>
              <indexName>Skybridge ${project.version}</indexName>
              <inputDir>${project.build.directory}/export/skybridge</inputDir>
              <baseFile>${project.build.directory}/export/skybridge</baseFile>
              <outputFile>${project.build.directory}/index.xml</outputFile>
              <includeGzip>false</includeGzip>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-antrun-plugin</artifactId>
        <version>3.1.0</version>
        <executions>
          <execution>
            <id>distribution</id>
            <phase>package</phase>
            <goals>
              <goal>run</goal>
            </goals>
            <configuration>
              <target xmlns:unless="ant:unless">
                <property name="dist" location="${project.build.directory}/skybridge"/>
                <delete dir="${dist}"/>
                <move file="${project.build.directory}/export/skybridge" tofile="${dist}/bundles"/>
                <xslt in="${project.build.directory}/index.xml" out="${dist}/bundles/index.xml" style="src/main/index.xsl"/>
                <copy file="${project.build.directory}/launcher.jar" todir="${dist}/lib"/>
                <copy file="${org.apache.felix:org.apache.felix.framework:jar}" tofile="${dist}/lib/felix.jar"/>
                <copy file="${info.picocli:picocli:jar}" tofile="${dist}/lib/picocli.jar"/>
                <copy file="${org.jline:jline:jar}" tofile="${dist}/lib/jline.jar"/>
                <!-- For those who write bundles: the API without the product's own packages. -->
                <property name="api.sources" location="${project.basedir}/../bundles/api/src/main/java"/>
                <patternset id="for.plugins" excludes="org/skybridge/internal/**"/>
                <zip destfile="${dist}/sdk/api.jar">
                  <zipfileset src="${org.skybridge:api:jar}"><patternset refid="for.plugins"/></zipfileset>
                </zip>
                <zip destfile="${dist}/sdk/api-sources.jar">
                  <fileset dir="${api.sources}"><patternset refid="for.plugins"/></fileset>
                </zip>
                <property name="pages" location="${project.build.directory}/api-javadoc.jar"/>
                <uptodate property="pages.current" targetfile="${pages}"><srcfiles dir="${api.sources}"/></uptodate>
                <sequential unless:set="pages.current">
                  <delete dir="${project.build.directory}/javadoc"/>
                  <javadoc destdir="${project.build.directory}/javadoc" classpathref="maven.compile.classpath" encoding="UTF-8"
                           windowtitle="Skybridge API" failonerror="true"
                           additionalparam="-quiet -notimestamp -Xdoclint:none -J-XX:TieredStopAtLevel=1">
                    <fileset dir="${api.sources}"><patternset refid="for.plugins"/></fileset>
                  </javadoc>
                  <zip destfile="${pages}" basedir="${project.build.directory}/javadoc"/>
                </sequential>
                <copy file="${pages}" todir="${dist}/sdk"/>
                <copy todir="${dist}">
                  <fileset dir="${project.basedir}/src/main/dist"/>
                  <fileset dir="${project.basedir}/.." includes="README.md LICENSE THIRD-PARTY.md docs/**"/>
                </copy>
                <!-- A ROS 2 package, whose programs have the names that launch files use. -->
                <copy file="${dist}/ros/lib/skybridge/skybridge" tofile="${dist}/ros/lib/skybridge/micro_ros_agent"/>
                <copy file="${dist}/ros/lib/skybridge/skybridge" tofile="${dist}/ros/lib/skybridge/MicroXRCEAgent"/>
                <property name="programs" value="bin/* ros/lib/skybridge/*"/>
                <chmod dir="${dist}" includes="${programs}" perm="755"/>
                <property name="top" value="skybridge-${project.version}"/>
                <tar destfile="${project.build.directory}/${top}.tar.gz" compression="gzip" longfile="posix">
                  <tarfileset dir="${dist}" prefix="${top}" includes="${programs}" filemode="755"/>
                  <tarfileset dir="${dist}" prefix="${top}" excludes="${programs}"/>
                </tar>
                <exec executable="${dist}/bin/skybridge-prepare" unless:set="quick"/>
              </target>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
