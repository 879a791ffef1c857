package faultline;

import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import javax.inject.Singleton;
import org.eclipse.aether.artifact.Artifact;
import org.eclipse.aether.graph.Dependency;
import org.eclipse.aether.resolution.ArtifactDescriptorResult;

/** What the POMs that Maven has read depend on. A graph does not say, since it lacks the edges that lost a conflict. */
@Singleton
final class Descriptors {
  private final Map<String, List<Dependency>> dependencies = new ConcurrentHashMap<>();

  /** Tells whether a POM names a dependency as one that is released together with it. */
  static boolean isSibling(Artifact artifact, Artifact dependency) {
    return dependency.getGroupId().equals(artifact.getGroupId()) && dependency.getBaseVersion().equals(artifact.getBaseVersion());
  }

  void add(ArtifactDescriptorResult result) {
    List<Dependency> needed = result.getDependencies().stream().filter(d -> !d.getScope().equals("test")).collect(Collectors.toList());
    dependencies.put(Requests.id(result.getArtifact()), needed);
  }

  /** Takes an artifact as it was asked for, which may be as a SNAPSHOT or as RELEASE. */
  List<Dependency> dependencies(Artifact artifact) {
    return dependencies.getOrDefault(Requests.id(artifact), Collections.emptyList());
  }
}
