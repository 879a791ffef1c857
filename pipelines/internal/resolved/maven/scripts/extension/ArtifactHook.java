package faultline;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import javax.inject.Inject;
import javax.inject.Named;
import javax.inject.Singleton;
import org.eclipse.aether.RepositorySystemSession;
import org.eclipse.aether.artifact.Artifact;
import org.eclipse.aether.impl.ArtifactResolver;
import org.eclipse.aether.resolution.ArtifactDescriptorRequest;
import org.eclipse.aether.resolution.ArtifactRequest;
import org.eclipse.aether.resolution.ArtifactResolutionException;
import org.eclipse.aether.resolution.ArtifactResult;
import org.eclipse.sisu.Priority;

/** Every file that Maven uses passes here. It is seen, and what is neither in a graph nor a plugin is forced. */
@Named("default")
@Singleton
@Priority(100)
final class ArtifactHook implements ArtifactResolver {
  /** The versions that the project's parents and BOMs were forced to, for plugins that read the project again. */
  private final Map<String, String> projectPoms = new ConcurrentHashMap<>();
  /** What graphs were given. A plugin may ask for one of these again, and it must not move twice. */
  private final Set<String> settled = ConcurrentHashMap.newKeySet();

  @Inject private List<ArtifactResolver> resolvers;
  @Inject private Step step;
  @Inject private Holds holds;
  @Inject private Fetcher fetcher;
  @Inject private Observer observer;

  @Override
  public ArtifactResult resolveArtifact(RepositorySystemSession session, ArtifactRequest request) throws ArtifactResolutionException {
    return resolveArtifacts(session, Collections.singleton(request)).get(0);
  }

  @Override
  public List<ArtifactResult> resolveArtifacts(RepositorySystemSession session, Collection<? extends ArtifactRequest> requests)
      throws ArtifactResolutionException {
    List<ArtifactResult> results = Collections.emptyList();
    try {
      results = holds.isEmpty() && !Step.BUILDS_COMMIT
          ? Requests.next(resolvers, ArtifactHook.class).resolveArtifacts(session, requests)
          : resolveHeld(session, requests);
      return results;
    } catch (ArtifactResolutionException e) {
      results = e.getResults();
      throw e;
    } finally {
      observer.seeFiles(session, requests, results);
    }
  }

  private List<ArtifactResult> resolveHeld(RepositorySystemSession session, Collection<? extends ArtifactRequest> requests)
      throws ArtifactResolutionException {
    List<ArtifactRequest> held = new ArrayList<>();
    for (ArtifactRequest request : requests) {
      ArtifactRequest copy = new ArtifactRequest().setDependencyNode(request.getDependencyNode());
      copy.setArtifact(heldArtifact(session, request));
      copy.setRepositories(request.getRepositories());
      copy.setRequestContext(request.getRequestContext());
      copy.setTrace(request.getTrace());
      held.add(copy);
    }
    List<ArtifactResult> results = fetcher.fetch(session, held);
    if (!results.stream().allMatch(ArtifactResult::isResolved)) {
      throw new ArtifactResolutionException(results);
    }
    return results;
  }

  private Artifact heldArtifact(RepositorySystemSession session, ArtifactRequest request) {
    Artifact artifact = request.getArtifact();
    String forced = forced(session, request);
    if (forced != null) {
      return artifact.setVersion(forced);
    }
    // The fetcher must know of a build that is held, since its repository may have dropped it.
    if (Versions.floats(artifact.getVersion()) && !Requests.isPath(artifact)) {
      String resolved = holds.resolve(session, artifact, request.getRepositories());
      if (holds.names(artifact.setVersion(resolved))) {
        return artifact.setVersion(resolved);
      }
    }
    return artifact;
  }

  private String forced(RepositorySystemSession session, ArtifactRequest request) {
    Artifact artifact = request.getArtifact();
    String id = Requests.id(artifact);
    String asked = observer.asked(artifact);
    switch (Use.of(request, step)) {
      case PROJECT_POM:
        String version = holds.forced(session, artifact, request.getRepositories(), asked, true);
        if (version != null) {
          projectPoms.put(id, version);
        }
        return version;
      case OTHER_POM:
        // A fixed parent is part of its child: another would give the child another version, too.
        if (!Versions.floats(asked)) {
          return Requests.cause(request.getTrace(), ArtifactDescriptorRequest.class) == null ? projectPoms.get(id) : null;
        }
        return holds.forced(session, artifact, request.getRepositories(), asked, request.getRequestContext().startsWith("project"));
      case OTHER_FILE:
        return settled.contains(id) ? null : holds.forced(session, artifact, request.getRepositories(), asked, false);
      case DEPENDENCY:
        settled.add(id);
        return null;
      default:
        return null;
    }
  }
}
