package faultline;

import java.io.File;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import javax.inject.Inject;
import javax.inject.Singleton;
import org.apache.maven.project.MavenProject;
import org.eclipse.aether.RepositorySystemSession;
import org.eclipse.aether.artifact.Artifact;
import org.eclipse.aether.collection.CollectRequest;

/** What is known of the step in which this Maven runs, and of its project. */
@Singleton
final class Step {
  /** The step builds a commit of one of the project's packages, and not the project. */
  static final boolean BUILDS_COMMIT = !System.getenv().getOrDefault("FAULTLINE_SOURCE", "").isEmpty();

  /** Lists what the cell's runs of Maven have installed. */
  private static final File INSTALLED = path("FAULTLINE_PRIVATE", "maven-installed");

  private final Set<String> installed = ConcurrentHashMap.newKeySet();
  private final Map<String, MavenProject> modules = new ConcurrentHashMap<>();
  private volatile boolean readsModules = true;

  @Inject
  Step() {
    installed.addAll(lines(INSTALLED));
  }

  /** Returns a path below the folder that a variable names. If that is unset, it can be neither read nor made. */
  static File path(String variable, String below) {
    return new File(System.getenv().getOrDefault(variable, "/dev/null"), below);
  }

  static List<String> lines(File file) {
    try {
      return Files.readAllLines(file.toPath());
    } catch (IOException e) {
      return Collections.emptyList();
    }
  }

  /** Appends with one write, since several runs of Maven may share the file. */
  static void append(File file, CharSequence text) {
    file.getParentFile().mkdirs();
    try (OutputStream out = new FileOutputStream(file, true)) {
      out.write(text.toString().getBytes(StandardCharsets.UTF_8));
    } catch (IOException e) {
      // The build goes on without it.
    }
  }

  static boolean hasPrivateRepository(RepositorySystemSession session) {
    return session.getLocalRepository().getBasedir().toPath().startsWith(path("FAULTLINE_PRIVATE", "").toPath());
  }

  /** Tells whether Maven is still reading the project's POMs. */
  boolean readsModules() {
    return readsModules;
  }

  void setModules(List<MavenProject> all) {
    for (MavenProject module : all) {
      modules.put(module.getGroupId() + ":" + module.getArtifactId(), module);
    }
    readsModules = false;
  }

  void addInstalled(Artifact artifact) {
    if (installed.add(Requests.name(artifact))) {
      append(INSTALLED, Requests.name(artifact) + "\n");
    }
  }

  /** Tells whether the project itself makes a package. Such a one is neither seen nor held. */
  boolean makes(String name) {
    return modules.containsKey(name) || installed.contains(name);
  }

  /** Returns the module whose dependencies a request is for, or null. */
  MavenProject moduleOf(CollectRequest request) {
    Artifact root = request.getRoot() == null ? request.getRootArtifact() : request.getRoot().getArtifact();
    return root == null ? null : modules.get(Requests.name(root));
  }
}
