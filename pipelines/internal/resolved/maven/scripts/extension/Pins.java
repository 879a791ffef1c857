package faultline;

import java.util.HashMap;
import java.util.Map;
import org.eclipse.aether.DefaultRepositorySystemSession;
import org.eclipse.aether.RepositorySystemSession;
import org.eclipse.aether.artifact.Artifact;

/** The versions that are forced in one dependency graph. They reach Maven's threads in a copy of the session. */
final class Pins {
  private static final String PROPERTY = "faultline.pins";

  private final Map<String, String> versions = new HashMap<>();
  private final Map<String, String> requests = new HashMap<>();

  /** Returns the version that an artifact is pinned to in the graph that is being collected, or null. */
  static String find(RepositorySystemSession session, Artifact artifact) {
    Pins pins = (Pins) session.getConfigProperties().get(PROPERTY);
    return pins == null ? null : pins.version(artifact);
  }

  RepositorySystemSession addTo(RepositorySystemSession session) {
    return new DefaultRepositorySystemSession(session).setConfigProperty(PROPERTY, this);
  }

  /** Pins an artifact, unless it is pinned already or the version is null. */
  void add(Artifact artifact, String asked, String version) {
    if (version != null && versions.putIfAbsent(key(artifact), version) == null) {
      requests.put(key(artifact), asked);
    }
  }

  String version(Artifact artifact) {
    return versions.get(key(artifact));
  }

  /** Returns what was asked for before an artifact was pinned. */
  String asked(Artifact artifact) {
    return requests.get(key(artifact));
  }

  int size() {
    return versions.size();
  }

  /** Maven settles conflicts among the artifacts that have the same key. */
  private static String key(Artifact artifact) {
    return Requests.name(artifact) + ":" + artifact.getClassifier() + ":" + artifact.getExtension();
  }
}
