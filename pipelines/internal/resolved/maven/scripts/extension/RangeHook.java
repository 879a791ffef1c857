package faultline;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import javax.inject.Inject;
import javax.inject.Named;
import javax.inject.Singleton;
import org.eclipse.aether.RepositorySystemSession;
import org.eclipse.aether.artifact.Artifact;
import org.eclipse.aether.impl.VersionRangeResolver;
import org.eclipse.aether.resolution.ArtifactDescriptorRequest;
import org.eclipse.aether.resolution.VersionRangeRequest;
import org.eclipse.aether.resolution.VersionRangeResolutionException;
import org.eclipse.aether.resolution.VersionRangeResult;
import org.eclipse.sisu.Priority;

/**
 * Maven asks here which versions a dependency may have, even if it names one, and after dependencyManagement. So this is
 * where a graph's pins take effect, and where a range is kept at the version that is preferred.
 */
@Named("default")
@Singleton
@Priority(100)
final class RangeHook implements VersionRangeResolver {
  @Inject private List<VersionRangeResolver> resolvers;
  @Inject private Holds holds;
  @Inject private Observer observer;

  @Override
  public VersionRangeResult resolveVersionRange(RepositorySystemSession session, VersionRangeRequest request)
      throws VersionRangeResolutionException {
    Artifact artifact = request.getArtifact();
    VersionRangeResolver maven = Requests.next(resolvers, RangeHook.class);
    boolean isParent = Requests.cause(request.getTrace(), ArtifactDescriptorRequest.class) != null;
    String pinned = isParent ? null : Pins.find(session, artifact);
    if (pinned != null) {
      return maven.resolveVersionRange(session, new VersionRangeRequest(artifact.setVersion(pinned), request.getRepositories(), null));
    }
    VersionRangeResult result = maven.resolveVersionRange(session, request);
    if (!Versions.isRange(artifact.getVersion())) {
      return result;
    }
    // The range's own spelling is the one that a graph's nodes have.
    String range = result.getVersionConstraint().toString();
    String newest = result.getHighestVersion() == null ? null : result.getHighestVersion().toString();
    String preferred = holds.preferred(session, artifact.setVersion(range), request.getRepositories(), newest);
    if (preferred != null) {
      result.setVersions(new ArrayList<>(Collections.singleton(Versions.parse(Versions.base(preferred)))));
    }
    if (Requests.isPom(artifact) && result.getHighestVersion() != null) {
      observer.floated(artifact.setVersion(result.getHighestVersion().toString()), range);
    }
    return result;
  }
}
