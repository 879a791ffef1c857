<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>org.wren</groupId>
  <artifactId>with-maven</artifactId>
  <version>1.0</version>
  <packaging>pom</packaging>
  <description>Its tests are in Python, and its own build starts them</description>
  <build>
    <plugins>
      <plugin>
        <groupId>org.codehaus.mojo</groupId>
        <artifactId>exec-maven-plugin</artifactId>
        <version>3.0.0</version>
        <executions>
          <execution>
            <phase>verify</phase>
            <goals><goal>exec</goal></goals>
            <configuration><executable>pytest</executable></configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
