package faultline;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import javax.inject.Inject;
import javax.inject.Provider;
import javax.inject.Singleton;
import org.eclipse.aether.RepositorySystemSession;
import org.eclipse.aether.artifact.Artifact;
import org.eclipse.aether.impl.VersionResolver;
import org.eclipse.aether.repository.RemoteRepository;
import org.eclipse.aether.resolution.VersionRequest;
import org.eclipse.aether.resolution.VersionResolutionException;

/** Decides which version a request gets. */
@Singleton
final class Holds {
  private final Map<String, List<Hold>> byName = new HashMap<>();
  private final List<Hold> commits = new ArrayList<>();

  @Inject private Step step;
  @Inject private Provider<Fetcher> fetcher;
  @Inject private Provider<VersionResolver> versionResolver;

  @Inject
  Holds() {
    for (String line : Step.lines(Step.path("FAULTLINE_HOLD", "maven/holds"))) {
      Hold hold = new Hold(line);
      byName.computeIfAbsent(hold.name, name -> new ArrayList<>()).add(hold);
      if (hold.kind == Hold.Kind.COMMIT) {
        commits.add(hold);
      }
    }
  }

  boolean isEmpty() {
    return byName.isEmpty();
  }

  /** Tells whether a hold names an artifact's very version. */
  boolean names(Artifact artifact) {
    List<Hold> holds = byName.getOrDefault(Requests.name(artifact), Collections.emptyList());
    return holds.stream().anyMatch(hold -> hold.version.equals(artifact.getVersion()));
  }

  /** Tells whether a hold forces a package, at least where it has certain versions. */
  boolean forces(Artifact artifact) {
    return !of(artifact, Hold.Kind.FORCE).isEmpty() || builtVersion(artifact) != null;
  }

  /**
   * Returns the version that a request is forced to, or null if it keeps the one that it gets anyway.
   *
   * @param artifact has the version that the request names, or the one that was chosen from its range
   * @param own whether the request is the project's own, and not that of a plugin
   */
  String forced(RepositorySystemSession session, Artifact artifact, List<RemoteRepository> repositories, String asked, boolean own) {
    // What the project must get says nothing of what its upstream needs to build.
    if (Step.BUILDS_COMMIT || Requests.isPath(artifact) || !forces(artifact)) {
      return null;
    }
    String resolved = resolve(session, artifact, repositories);
    String built = builtVersion(artifact);
    if (built != null) {
      boolean givesWay = own || commits.stream().anyMatch(hold -> hold.replaces(asked, resolved, false));
      return givesWay && !built.equals(resolved) ? built : null;
    }
    List<Hold> holds = of(artifact, Hold.Kind.FORCE);
    holds.removeIf(hold -> !hold.replaces(asked, resolved, own));
    if (holds.isEmpty() || holds.stream().anyMatch(hold -> hold.version.equals(resolved))) {
      return null;
    }
    if (holds.size() == 1) {
      return holds.get(0).version;
    }
    // Any of them will do. Each classifier of a SNAPSHOT may have builds of its own.
    holds.sort(Comparator.comparing(hold -> !hold.asked.equals(asked)));
    for (Hold hold : holds) {
      if (fetcher.get().exists(session, artifact.setVersion(hold.version), repositories)) {
        return hold.version;
      }
    }
    return holds.get(0).version;
  }

  /**
   * Returns the version that a floating request should keep, or null.
   *
   * @param artifact has the request in place of a version
   * @param newest what the request would get now, or null if there is nothing
   */
  String preferred(RepositorySystemSession session, Artifact artifact, List<RemoteRepository> repositories, String newest) {
    String asked = artifact.getVersion();
    List<Hold> holds = of(artifact, Hold.Kind.PREFER);
    holds.sort(Comparator.comparing(hold -> !hold.asked.equals(asked)));
    for (Hold hold : holds) {
      // If the old request could not have got the newest version, then the checkout has asked for the move.
      boolean movedByItself = newest == null ? hold.asked.equals(asked) : Versions.admits(hold.asked, newest);
      if (!movedByItself || !Versions.admits(asked, hold.version)) {
        continue;
      }
      if (hold.version.equals(newest)) {
        return null;
      }
      if (fetcher.get().exists(session, artifact.setVersion(hold.version), repositories)) {
        return hold.version;
      }
    }
    return null;
  }

  /** Returns an artifact's version, with the build or the release in place of SNAPSHOT, RELEASE or LATEST. */
  String resolve(RepositorySystemSession session, Artifact artifact, List<RemoteRepository> repositories) {
    try {
      return versionResolver.get().resolveVersion(session, new VersionRequest(artifact, repositories, null)).getVersion();
    } catch (VersionResolutionException e) {
      return artifact.getVersion(); // Maven will say so when it needs the file
    }
  }

  private String builtVersion(Artifact artifact) {
    if (commits.isEmpty() || step.makes(Requests.name(artifact)) || !Folders.BUILT.isDirectory()) {
      return null;
    }
    String version = Folders.builtVersion(artifact);
    // The build must fail then, or a release would be tested in the commit's place.
    boolean isMissing = version == null && !of(artifact, Hold.Kind.COMMIT).isEmpty();
    return isMissing ? "not-installed-by-the-commit" : version;
  }

  private List<Hold> of(Artifact artifact, Hold.Kind kind) {
    String name = Requests.name(artifact);
    List<Hold> holds = new ArrayList<>(byName.getOrDefault(name, Collections.emptyList()));
    holds.removeIf(hold -> hold.kind != kind || step.makes(name));
    return holds;
  }
}
