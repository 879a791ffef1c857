package faultline;

import org.apache.maven.model.building.ModelBuildingRequest;
import org.eclipse.aether.RequestTrace;
import org.eclipse.aether.resolution.ArtifactDescriptorRequest;
import org.eclipse.aether.resolution.ArtifactRequest;

/** Why Maven wants a file. */
enum Use {
  /** A plugin or an extension itself. */
  PLUGIN,
  /** A dependency that has won its conflicts, in the graph of a module or a plugin. */
  DEPENDENCY,
  /** A parent of the project, or a BOM that it imports. */
  PROJECT_POM,
  /** The POM of a dependency, which may yet lose a conflict. */
  DESCRIPTOR,
  /** A parent or a BOM of a dependency, or a POM that a plugin reads. */
  OTHER_POM,
  /** A file that a plugin fetches while it runs, such as a compiler. */
  OTHER_FILE;

  static Use of(ArtifactRequest request, Step step) {
    RequestTrace trace = request.getTrace();
    if (Requests.cause(trace, ArtifactDescriptorRequest.class) != null) {
      return trace.getData() instanceof ModelBuildingRequest ? OTHER_POM : DESCRIPTOR;
    }
    if (Requests.asPlugin(trace, request.getArtifact()) != null) {
      return PLUGIN;
    }
    if (request.getDependencyNode() != null) {
      return DEPENDENCY;
    }
    if (Requests.isPom(request.getArtifact())) {
      return step.readsModules() ? PROJECT_POM : OTHER_POM;
    }
    return OTHER_FILE;
  }
}
