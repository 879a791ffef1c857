package faultline;

import java.util.Iterator;
import org.apache.maven.model.Plugin;
import org.eclipse.aether.RequestTrace;
import org.eclipse.aether.artifact.Artifact;
import org.eclipse.aether.artifact.ArtifactProperties;
import org.eclipse.aether.artifact.DefaultArtifact;

/** Helpers for the resolver's requests. A request's trace has the requests that led to it, the nearest first. */
final class Requests {
  private Requests() {}

  static String name(Artifact artifact) {
    return artifact.getGroupId() + ":" + artifact.getArtifactId();
  }

  /** Returns GROUP:ARTIFACT:VERSION. */
  static String id(Artifact artifact) {
    return name(artifact) + ":" + artifact.getVersion();
  }

  static Artifact pomOf(Artifact artifact) {
    return new DefaultArtifact(artifact.getGroupId(), artifact.getArtifactId(), "pom", artifact.getVersion());
  }

  static boolean isPom(Artifact artifact) {
    return artifact.getExtension().equals("pom");
  }

  /** Tells whether it is a dependency in the scope "system", which is only a path. */
  static boolean isPath(Artifact artifact) {
    return artifact.getProperty(ArtifactProperties.LOCAL_PATH, null) != null;
  }

  /** Returns the nearest cause of a type, or null. */
  static <T> T cause(RequestTrace trace, Class<T> type) {
    for (; trace != null; trace = trace.getParent()) {
      if (type.isInstance(trace.getData())) {
        return type.cast(trace.getData());
      }
    }
    return null;
  }

  /** If an artifact is the very plugin that is being loaded, returns it at the version that the project names. */
  static Artifact asPlugin(RequestTrace trace, Artifact artifact) {
    Plugin plugin = cause(trace, Plugin.class);
    if (plugin == null || !plugin.getKey().equals(name(artifact))) {
      return null;
    }
    return artifact.setVersion(plugin.getVersion());
  }

  /** Returns the component that Maven would use without the given one, from all that have its role, by rank. */
  static <T> T next(Iterable<T> components, Class<? extends T> ours) {
    Iterator<T> ranked = components.iterator();
    while (!ours.isInstance(ranked.next())) {
      // Another extension ranks even higher, and may be the one that calls ours.
    }
    return ranked.next();
  }
}
