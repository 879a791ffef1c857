package faultline;

import java.util.List;
import javax.inject.Inject;
import javax.inject.Named;
import javax.inject.Singleton;
import org.eclipse.aether.RepositorySystemSession;
import org.eclipse.aether.artifact.Artifact;
import org.eclipse.aether.impl.VersionResolver;
import org.eclipse.aether.repository.RemoteRepository;
import org.eclipse.aether.resolution.VersionRequest;
import org.eclipse.aether.resolution.VersionResolutionException;
import org.eclipse.aether.resolution.VersionResult;
import org.eclipse.sisu.Priority;

/** Keeps a SNAPSHOT, RELEASE or LATEST at the version that is preferred. */
@Named("default")
@Singleton
@Priority(100)
final class VersionHook implements VersionResolver {
  @Inject private List<VersionResolver> resolvers;
  @Inject private Holds holds;

  @Override
  public VersionResult resolveVersion(RepositorySystemSession session, VersionRequest request) throws VersionResolutionException {
    Artifact artifact = request.getArtifact();
    VersionResolver maven = Requests.next(resolvers, VersionHook.class);
    if (holds.isEmpty() && !Step.BUILDS_COMMIT || !Versions.floats(artifact.getVersion())) {
      return maven.resolveVersion(session, request);
    }
    if (Folders.isBuilt(artifact)) {
      return new VersionResult(request).setVersion(artifact.getVersion());
    }
    VersionResult newest = maven.resolveVersion(session, request);
    boolean isMadeHere = newest.getRepository() != null && !(newest.getRepository() instanceof RemoteRepository);
    if (isMadeHere && newest.getVersion().endsWith("SNAPSHOT")) {
      return newest;
    }
    String preferred = holds.preferred(session, artifact, request.getRepositories(), newest.getVersion());
    return preferred == null ? newest : new VersionResult(request).setVersion(preferred);
  }
}
