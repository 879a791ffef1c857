package faultline;

import java.io.File;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import javax.inject.Inject;
import javax.inject.Singleton;
import org.eclipse.aether.DefaultRepositorySystemSession;
import org.eclipse.aether.RepositorySystemSession;
import org.eclipse.aether.artifact.Artifact;
import org.eclipse.aether.impl.ArtifactResolver;
import org.eclipse.aether.repository.LocalRepository;
import org.eclipse.aether.repository.RemoteRepository;
import org.eclipse.aether.resolution.ArtifactRequest;
import org.eclipse.aether.resolution.ArtifactResolutionException;
import org.eclipse.aether.resolution.ArtifactResult;

/** Gets the files of held versions: from the folders of built and kept ones, or else as Maven does. */
@Singleton
final class Fetcher {
  private final Set<String> incomplete = ConcurrentHashMap.newKeySet();

  @Inject private List<ArtifactResolver> resolvers;

  /** Returns a result for each request, in their order, whether or not it has a file. */
  List<ArtifactResult> fetch(RepositorySystemSession session, List<ArtifactRequest> requests) {
    List<ArtifactResult> results = new ArrayList<>();
    List<ArtifactRequest> others = new ArrayList<>();
    for (ArtifactRequest request : requests) {
      Artifact artifact = request.getArtifact();
      File file = isModule(session, artifact) ? null : Folders.find(artifact);
      if (file != null) {
        LocalRepository folder = new LocalRepository(file.getParentFile());
        results.add(new ArtifactResult(request).setArtifact(artifact.setFile(file)).setRepository(folder));
      } else if (Versions.isBuild(artifact.getVersion()) && !Step.hasPrivateRepository(session)) {
        results.addAll(download(withoutSnapshotCopies(session), Arrays.asList(request)));
      } else {
        results.add(null);
        others.add(request);
      }
    }
    Iterator<ArtifactResult> downloaded = download(session, others).iterator();
    results.replaceAll(result -> result == null ? downloaded.next() : result);
    return results;
  }

  /** Tells whether an artifact and its POM can be had. */
  boolean exists(RepositorySystemSession session, Artifact artifact, List<RemoteRepository> repositories) {
    // Maven asks for a jar's version and then for its POM's. The POM must not stay behind if the jar floats.
    if (Requests.isPom(artifact) && incomplete.contains(Requests.id(artifact))) {
      return false;
    }
    for (Artifact part : Arrays.asList(Requests.pomOf(artifact), artifact)) {
      if (!fetch(session, Arrays.asList(new ArtifactRequest(part, repositories, null))).get(0).isResolved()) {
        incomplete.add(Requests.id(artifact));
        return false;
      }
    }
    return true;
  }

  private static boolean isModule(RepositorySystemSession session, Artifact artifact) {
    return session.getWorkspaceReader() != null && !session.getWorkspaceReader().findVersions(artifact).isEmpty();
  }

  /** Maven copies each build that it uses to NAME-SNAPSHOT.jar, where others would find an old one. */
  private static RepositorySystemSession withoutSnapshotCopies(RepositorySystemSession session) {
    return new DefaultRepositorySystemSession(session).setConfigProperty("aether.artifactResolver.snapshotNormalization", false);
  }

  private List<ArtifactResult> download(RepositorySystemSession session, List<ArtifactRequest> requests) {
    try {
      return Requests.next(resolvers, ArtifactHook.class).resolveArtifacts(session, requests);
    } catch (ArtifactResolutionException e) {
      return e.getResults();
    }
  }
}
