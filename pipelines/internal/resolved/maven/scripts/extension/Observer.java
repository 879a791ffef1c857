package faultline;

import java.io.File;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import javax.inject.Inject;
import javax.inject.Provider;
import javax.inject.Singleton;
import org.apache.maven.model.Plugin;
import org.apache.maven.project.MavenProject;
import org.eclipse.aether.RepositorySystemSession;
import org.eclipse.aether.RequestTrace;
import org.eclipse.aether.artifact.Artifact;
import org.eclipse.aether.collection.CollectRequest;
import org.eclipse.aether.collection.CollectResult;
import org.eclipse.aether.collection.UnsolvableVersionConflictException;
import org.eclipse.aether.graph.Dependency;
import org.eclipse.aether.graph.DependencyNode;
import org.eclipse.aether.impl.ArtifactResolver;
import org.eclipse.aether.repository.LocalRepository;
import org.eclipse.aether.repository.RemoteRepository;
import org.eclipse.aether.repository.WorkspaceRepository;
import org.eclipse.aether.resolution.ArtifactDescriptorRequest;
import org.eclipse.aether.resolution.ArtifactRequest;
import org.eclipse.aether.resolution.ArtifactResolutionException;
import org.eclipse.aether.resolution.ArtifactResult;
import org.eclipse.aether.resolution.DependencyRequest;

/** Notes the packages that the build uses, and keeps those that are SNAPSHOT builds. It never fails the build. */
@Singleton
final class Observer {
  private static final RemoteRepository BUILT = new RemoteRepository.Builder("built", "default", "file://" + Folders.BUILT).build();

  private final ThreadLocal<Boolean> paused = ThreadLocal.withInitial(() -> false);
  /** The requests of parents and plugins whose version Maven chose before it asked for their files. */
  private final Map<String, String> floated = new ConcurrentHashMap<>();

  // Only record touches these.
  private final Notes notes = new Notes();
  private final Map<String, File> snapshotPoms = new HashMap<>();
  private final Map<MavenProject, Map<String, String>> managers = new HashMap<>();
  private final Set<String> kept = new HashSet<>();
  private final List<Artifact> toKeep = new ArrayList<>();

  @Inject private Step step;
  @Inject private Holds holds;
  @Inject private Descriptors descriptors;
  @Inject private Provider<ArtifactResolver> resolver;

  void setPaused(boolean isPaused) {
    paused.set(isPaused);
  }

  void floated(Artifact chosen, String asked) {
    floated.put(Requests.id(chosen), asked);
  }

  /** Returns what was asked for to get an artifact that is in no graph. */
  String asked(Artifact artifact) {
    return floated.getOrDefault(Requests.id(artifact), artifact.getVersion());
  }

  void seeFiles(RepositorySystemSession session, Collection<? extends ArtifactRequest> requests, List<ArtifactResult> results) {
    record(() -> {
      Iterator<? extends ArtifactRequest> inOrder = requests.iterator();
      for (ArtifactResult result : results) {
        seeFile(session, inOrder.next(), result);
      }
    });
  }

  /** Sees a plugin that Maven has loaded to try it, and so will not ask for again. */
  void seePlugin(RepositorySystemSession session, Artifact artifact, List<RemoteRepository> repositories) {
    Plugin plugin = new Plugin();
    plugin.setGroupId(artifact.getGroupId());
    plugin.setArtifactId(artifact.getArtifactId());
    plugin.setVersion(artifact.getVersion());
    try {
      resolver.get().resolveArtifact(session, new ArtifactRequest(artifact, repositories, "plugin").setTrace(new RequestTrace(plugin)));
    } catch (ArtifactResolutionException e) {
      // Maven will say so when it needs the file.
    }
  }

  /** Sees what is known of a graph that cannot be completed, and of which Maven will fetch no file. */
  void seeBrokenGraph(RepositorySystemSession session, CollectResult result) {
    List<DependencyNode> nodes = Graphs.winners(result.getRoot());
    for (Exception failure : result.getExceptions()) {
      if (failure instanceof UnsolvableVersionConflictException) {
        // No conflict is settled, so only the packages that disagree are certain.
        nodes.clear();
        for (List<? extends DependencyNode> path : ((UnsolvableVersionConflictException) failure).getPaths()) {
          nodes.addAll(path.subList(0, path.size() - 1));
        }
        nodes.removeIf(node -> node.getDependency() == null);
      }
    }
    for (DependencyNode node : nodes) {
      Artifact artifact = node.getArtifact().setVersion(holds.resolve(session, node.getArtifact(), node.getRepositories()));
      if (!step.makes(Requests.name(artifact)) && !Requests.isPath(artifact)) {
        record(() -> seeDependency(node, artifact, result.getRequest(), result.getRequest().getRepositories()));
      }
    }
  }

  private void record(Runnable seeing) {
    if (Step.BUILDS_COMMIT) {
      return; // what a commit needs to build is not the cell's
    }
    synchronized (notes) {
      try {
        seeing.run();
        notes.flush();
        Folders.keep(toKeep);
      } catch (RuntimeException e) {
        // Plugins may make requests of any shape, and the build matters more than its notes.
      } finally {
        toKeep.clear();
      }
    }
  }

  private void seeFile(RepositorySystemSession session, ArtifactRequest request, ArtifactResult result) {
    if (!result.isResolved() || isMadeHere(session, result)) {
      return;
    }
    Artifact artifact = result.getArtifact();
    Use use = Use.of(request, step);
    if (use == Use.DESCRIPTOR) {
      if (artifact.isSnapshot()) {
        snapshotPoms.put(Requests.name(artifact) + ":" + artifact.getBaseVersion(), artifact.getFile());
      }
      return;
    }
    String asked = asked(request.getArtifact());
    // A parent that cannot move by itself is just a part of its child. That of a plugin on trial is not read again.
    if (use == Use.OTHER_POM ? !Versions.floats(asked) : paused.get()) {
      return;
    }
    DependencyRequest graph = Requests.cause(request.getTrace(), DependencyRequest.class);
    CollectRequest collected = graph == null ? null : graph.getCollectRequest();
    List<RemoteRepository> from = repositories(collected == null ? request.getRepositories() : collected.getRepositories(), result);
    switch (use) {
      case DEPENDENCY:
        seeDependency(request.getDependencyNode(), artifact, collected, from);
        break;
      case PLUGIN:
        notes.got(artifact, asked(Requests.asPlugin(request.getTrace(), artifact)), true, from);
        seeNeeds(request.getArtifact(), artifact);
        break;
      case PROJECT_POM:
        notes.got(artifact, asked, false, from);
        Poms.noteAncestors(artifact, notes);
        break;
      default:
        notes.got(artifact, asked, false, from);
        seeChild(request, artifact);
    }
    keep(artifact);
  }

  private boolean isMadeHere(RepositorySystemSession session, ArtifactResult result) {
    Artifact artifact = result.getArtifact();
    if (result.getRepository() instanceof WorkspaceRepository || Requests.isPath(artifact) || step.makes(Requests.name(artifact))) {
      return true;
    }
    // The cell's own repository starts empty, so the cell has put there whatever was not downloaded.
    boolean isInstalled = result.getRepository() instanceof LocalRepository && Folders.find(artifact) == null;
    return isInstalled && Step.hasPrivateRepository(session);
  }

  /** The repositories that dependencies name count only if they had the file, since many of them are long gone. */
  private static List<RemoteRepository> repositories(List<RemoteRepository> ofProject, ArtifactResult result) {
    if (Folders.isBuilt(result.getArtifact())) {
      return Collections.singletonList(BUILT);
    }
    List<RemoteRepository> all = new ArrayList<>(ofProject);
    if (result.getRepository() instanceof RemoteRepository) {
      all.add((RemoteRepository) result.getRepository());
    }
    return all;
  }

  private void seeDependency(DependencyNode node, Artifact artifact, CollectRequest graph, List<RemoteRepository> from) {
    String name = Requests.name(artifact);
    MavenProject module = graph == null ? null : step.moduleOf(graph);
    boolean direct = module != null && graph.getDependencies().stream().anyMatch(d -> Requests.name(d.getArtifact()).equals(name));
    notes.got(artifact, Graphs.asked(node), direct, from);
    seeNeeds(node.getArtifact(), artifact);
    if (module != null) {
      String manager = managers.computeIfAbsent(module, m -> Poms.managers(m, step)).get(name);
      if (manager != null) {
        notes.needs(manager, "", Notes.Bound.MANAGES, name);
      }
    }
  }

  private void seeNeeds(Artifact asked, Artifact artifact) {
    for (Dependency dependency : descriptors.dependencies(asked)) {
      boolean isPulledIn = !dependency.isOptional() && !dependency.getScope().equals("provided");
      boolean isSibling = Descriptors.isSibling(artifact, dependency.getArtifact());
      String needed = Requests.name(dependency.getArtifact());
      if (isPulledIn) {
        notes.needs(Requests.name(artifact), artifact.getVersion(), isSibling ? Notes.Bound.EXACT : Notes.Bound.OPEN, needed);
      } else if (isSibling) {
        notes.needs(Requests.name(artifact), artifact.getVersion(), Notes.Bound.MANAGES, needed);
      }
    }
  }

  /** Notes the dependency for whose sake a parent or a BOM was read, if there is one. */
  private void seeChild(ArtifactRequest request, Artifact parent) {
    ArtifactDescriptorRequest cause = Requests.cause(request.getTrace(), ArtifactDescriptorRequest.class);
    if (cause != null) {
      Notes.Bound bound = Descriptors.isSibling(cause.getArtifact(), parent) ? Notes.Bound.EXACT : Notes.Bound.OPEN;
      notes.needs(Requests.name(cause.getArtifact()), "", bound, Requests.name(parent));
    }
  }

  private void keep(Artifact artifact) {
    if (!Versions.isBuild(artifact.getVersion()) || !kept.add(artifact.toString())) {
      return;
    }
    toKeep.add(artifact);
    // A jar with a classifier may be of another build than the POM that was read for it. A hold needs that POM.
    File pom = snapshotPoms.get(Requests.name(artifact) + ":" + artifact.getBaseVersion());
    if (pom != null) {
      toKeep.add(Requests.pomOf(artifact).setFile(pom));
    }
  }
}
