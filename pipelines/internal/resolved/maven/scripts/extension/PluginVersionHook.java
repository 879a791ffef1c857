package faultline;

import java.util.List;
import javax.inject.Inject;
import javax.inject.Named;
import javax.inject.Singleton;
import org.apache.maven.plugin.version.PluginVersionRequest;
import org.apache.maven.plugin.version.PluginVersionResolutionException;
import org.apache.maven.plugin.version.PluginVersionResolver;
import org.apache.maven.plugin.version.PluginVersionResult;
import org.eclipse.aether.RepositorySystemSession;
import org.eclipse.aether.artifact.Artifact;
import org.eclipse.aether.artifact.DefaultArtifact;
import org.eclipse.aether.repository.ArtifactRepository;
import org.eclipse.sisu.Priority;

/** Sees and holds a plugin that is named without a version, for which Maven takes the newest release. */
@Named("default")
@Singleton
@Priority(100)
final class PluginVersionHook implements PluginVersionResolver {
  @Inject private List<PluginVersionResolver> resolvers;
  @Inject private Holds holds;
  @Inject private Observer observer;

  @Override
  public PluginVersionResult resolve(PluginVersionRequest request) throws PluginVersionResolutionException {
    PluginVersionResult newest;
    // Maven tries versions until one is fit for it.
    observer.setPaused(true);
    try {
      newest = Requests.next(resolvers, PluginVersionHook.class).resolve(request);
    } finally {
      observer.setPaused(false);
    }
    boolean isFromPom = newest.getRepository() == null;
    if (isFromPom) {
      return newest;
    }
    RepositorySystemSession session = request.getRepositorySession();
    String asked = Versions.isSnapshot(newest.getVersion()) ? Versions.LATEST : Versions.RELEASE;
    Artifact plugin = new DefaultArtifact(request.getGroupId(), request.getArtifactId(), "jar", newest.getVersion());
    String held = holds.forced(session, plugin, request.getRepositories(), asked, true);
    if (held == null) {
      held = holds.preferred(session, plugin.setVersion(asked), request.getRepositories(), newest.getVersion());
    }
    String version = held == null ? newest.getVersion() : held;
    observer.floated(plugin.setVersion(version), asked);
    observer.seePlugin(session, plugin.setVersion(version), request.getRepositories());
    return new PluginVersionResult() {
      @Override
      public String getVersion() {
        return version;
      }

      @Override
      public ArtifactRepository getRepository() {
        return newest.getRepository();
      }
    };
  }
}
