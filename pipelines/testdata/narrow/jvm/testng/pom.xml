<project>
  <modelVersion>4.0.0</modelVersion>
  <parent><groupId>p</groupId><artifactId>parent</artifactId><version>1</version></parent>
  <artifactId>testng</artifactId>
  <dependencies>
    <dependency><groupId>org.testng</groupId><artifactId>testng</artifactId><version>7.5.1</version></dependency>
  </dependencies>
</project>
