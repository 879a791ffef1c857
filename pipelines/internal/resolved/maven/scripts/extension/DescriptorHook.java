package faultline;

import java.util.List;
import javax.inject.Inject;
import javax.inject.Named;
import javax.inject.Singleton;
import org.eclipse.aether.RepositorySystemSession;
import org.eclipse.aether.artifact.Artifact;
import org.eclipse.aether.impl.ArtifactDescriptorReader;
import org.eclipse.aether.resolution.ArtifactDescriptorException;
import org.eclipse.aether.resolution.ArtifactDescriptorRequest;
import org.eclipse.aether.resolution.ArtifactDescriptorResult;
import org.eclipse.sisu.Priority;

/** Remembers what POMs say, and forces plugins: Maven reads a plugin's POM first, and loads the jar that belongs to it. */
@Named("default")
@Singleton
@Priority(100)
final class DescriptorHook implements ArtifactDescriptorReader {
  @Inject private List<ArtifactDescriptorReader> readers;
  @Inject private Holds holds;
  @Inject private Descriptors descriptors;
  @Inject private Observer observer;

  @Override
  public ArtifactDescriptorResult readArtifactDescriptor(RepositorySystemSession session, ArtifactDescriptorRequest request)
      throws ArtifactDescriptorException {
    ArtifactDescriptorResult result = Requests.next(readers, DescriptorHook.class).readArtifactDescriptor(session, held(session, request));
    descriptors.add(result);
    return result;
  }

  private ArtifactDescriptorRequest held(RepositorySystemSession session, ArtifactDescriptorRequest request) {
    Artifact plugin = Requests.asPlugin(request.getTrace(), request.getArtifact());
    String version = plugin == null ? null : holds.forced(session, plugin, request.getRepositories(), observer.asked(plugin), true);
    if (version == null) {
      return request;
    }
    return new ArtifactDescriptorRequest(plugin.setVersion(version), request.getRepositories(), request.getRequestContext())
        .setTrace(request.getTrace());
  }
}
