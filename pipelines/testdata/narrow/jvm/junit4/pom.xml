<project>
  <modelVersion>4.0.0</modelVersion>
  <parent><groupId>p</groupId><artifactId>parent</artifactId><version>1</version></parent>
  <artifactId>junit4</artifactId>
  <dependencies>
    <dependency><groupId>junit</groupId><artifactId>junit</artifactId><version>4.13.2</version></dependency>
  </dependencies>
</project>
