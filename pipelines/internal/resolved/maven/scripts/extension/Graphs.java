package faultline;

import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import org.eclipse.aether.graph.DependencyNode;
import org.eclipse.aether.util.graph.transformer.ConflictResolver;

/** Helpers for dependency graphs. */
final class Graphs {
  /** The key of a pinned node's data that has its own request. */
  static final String ASKED = "faultline.asked";

  private Graphs() {}

  /** Returns the dependencies that have not lost a conflict, the nearest first. */
  static List<DependencyNode> winners(DependencyNode root) {
    List<DependencyNode> nodes = new ArrayList<>();
    if (root != null) {
      nodes.add(root);
    }
    Set<DependencyNode> visited = Collections.newSetFromMap(new IdentityHashMap<>());
    for (int i = 0; i < nodes.size(); i++) {
      for (DependencyNode child : nodes.get(i).getChildren()) {
        // Only a verbose graph still has the losers.
        if (child.getData().get(ConflictResolver.NODE_DATA_WINNER) == null && visited.add(child)) {
          nodes.add(child);
        }
      }
    }
    nodes.removeIf(node -> node.getDependency() == null);
    return nodes;
  }

  /** Returns the version or the range that was asked for. */
  static String asked(DependencyNode node) {
    Object beforePin = node.getData().get(ASKED);
    if (beforePin != null) {
      return (String) beforePin;
    }
    return node.getVersionConstraint() == null ? node.getArtifact().getVersion() : node.getVersionConstraint().toString();
  }
}
