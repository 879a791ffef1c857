package faultline;

import java.util.List;
import java.util.stream.Collectors;
import javax.inject.Inject;
import javax.inject.Named;
import javax.inject.Singleton;
import org.eclipse.aether.RepositorySystemSession;
import org.eclipse.aether.artifact.Artifact;
import org.eclipse.aether.collection.CollectRequest;
import org.eclipse.aether.collection.CollectResult;
import org.eclipse.aether.collection.DependencyCollectionException;
import org.eclipse.aether.graph.Dependency;
import org.eclipse.aether.graph.DependencyNode;
import org.eclipse.aether.impl.DependencyCollector;
import org.eclipse.aether.resolution.ArtifactDescriptorException;
import org.eclipse.aether.resolution.VersionRangeResolutionException;
import org.eclipse.sisu.Priority;

/**
 * Forces versions in the dependency graph of a module or a plugin.
 *
 * <p>Only a whole graph says which version a package resolves to. So Maven collects the graph, each winner that a hold
 * replaces is pinned, and Maven collects it again, until there is no new pin. With netty-buffer held at 4.1.94:
 *
 * <pre>
 * 1. arrow needs netty-buffer 4.1.93 and netty-common 4.1.93    netty-buffer is pinned
 * 2. netty-buffer 4.1.94 names netty-common at its own version  netty-common is pinned, too
 * 3. both are at 4.1.94                                         done
 * </pre>
 *
 * A pin never changes, so this ends, and no hold replaces the version that another has given.
 */
@Named("default")
@Singleton
@Priority(100)
final class GraphHook implements DependencyCollector {
  @Inject private List<DependencyCollector> collectors;
  @Inject private Step step;
  @Inject private Holds holds;
  @Inject private Fetcher fetcher;
  @Inject private Descriptors descriptors;
  @Inject private Observer observer;

  @Override
  public CollectResult collectDependencies(RepositorySystemSession session, CollectRequest request) throws DependencyCollectionException {
    try {
      if (holds.isEmpty()) {
        return Requests.next(collectors, GraphHook.class).collectDependencies(session, request);
      }
      return collectHeld(session, request);
    } catch (DependencyCollectionException e) {
      observer.seeBrokenGraph(session, e.getResult());
      throw e;
    }
  }

  private CollectResult collectHeld(RepositorySystemSession session, CollectRequest request) throws DependencyCollectionException {
    DependencyCollector maven = Requests.next(collectors, GraphHook.class);
    Pins pins = new Pins();
    pinPlugin(session, request, pins);
    while (true) {
      try {
        CollectResult result = maven.collectDependencies(pins.addTo(session), request);
        if (!addPins(session, result, pins)) {
          return result;
        }
      } catch (DependencyCollectionException e) {
        // The version that is about to be replaced may be the cause.
        if (!addPins(session, e.getResult(), pins)) {
          throw e;
        }
      }
    }
  }

  /** The root of a plugin's graph is the project's own choice, unlike the rest. */
  private void pinPlugin(RepositorySystemSession session, CollectRequest request, Pins pins) {
    Artifact plugin = request.getRoot() == null ? null : Requests.asPlugin(request.getTrace(), request.getRoot().getArtifact());
    if (plugin != null) {
      String asked = observer.asked(plugin);
      pins.add(plugin, asked, holds.forced(session, plugin, request.getRepositories(), asked, true));
    }
  }

  /** Tells whether it found any to add. */
  private boolean addPins(RepositorySystemSession session, CollectResult result, Pins pins) {
    int before = pins.size();
    CollectRequest request = result.getRequest();
    boolean own = step.moduleOf(request) != null;
    List<DependencyNode> nodes = Graphs.winners(result.getRoot());
    List<DependencyNode> pinned = nodes.stream().filter(node -> pins.version(node.getArtifact()) != null).collect(Collectors.toList());
    for (DependencyNode node : pinned) {
      node.setData(Graphs.ASKED, pins.asked(node.getArtifact()));
      pinFollowers(session, node.getArtifact(), nodes, pins);
    }
    for (DependencyNode node : nodes) {
      String asked = Graphs.asked(node);
      pins.add(node.getArtifact(), asked, holds.forced(session, node.getArtifact(), node.getRepositories(), asked, own));
    }
    for (Exception failure : result.getExceptions()) {
      Artifact failed = artifactOf(failure);
      if (failed != null) {
        pins.add(failed, failed.getVersion(), holds.forced(session, failed, request.getRepositories(), failed.getVersion(), own));
      }
    }
    return pins.size() > before;
  }

  /** Pins the packages that are released together with a pinned one, unless they have holds of their own. */
  private void pinFollowers(RepositorySystemSession session, Artifact leader, List<DependencyNode> nodes, Pins pins) {
    for (Dependency dependency : descriptors.dependencies(leader)) {
      if (!Descriptors.isSibling(leader, dependency.getArtifact())) {
        continue;
      }
      String name = Requests.name(dependency.getArtifact());
      for (DependencyNode node : nodes) {
        Artifact artifact = node.getArtifact();
        if (!Requests.name(artifact).equals(name) || holds.forces(artifact) || step.makes(name) || Requests.isPath(artifact)) {
          continue;
        }
        // The modules of one build of a SNAPSHOT often have the same timestamp, but not always.
        String version = leader.getVersion();
        if (Versions.isBuild(version) && !fetcher.exists(session, artifact.setVersion(version), node.getRepositories())) {
          version = leader.getBaseVersion();
        }
        pins.add(artifact, Graphs.asked(node), version);
      }
    }
  }

  /** Returns the dependency that got no node because of a failure, or null. */
  private static Artifact artifactOf(Exception failure) {
    if (failure instanceof ArtifactDescriptorException) {
      return ((ArtifactDescriptorException) failure).getResult().getRequest().getArtifact();
    }
    if (failure instanceof VersionRangeResolutionException) {
      return ((VersionRangeResolutionException) failure).getResult().getRequest().getArtifact();
    }
    return null;
  }
}
