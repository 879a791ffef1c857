package faultline;

import java.io.File;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.eclipse.aether.artifact.Artifact;

/** The two folders, in a repository's layout, that have files which no repository has. */
final class Folders {
  /** What was installed from a commit, for this cell. */
  static final File BUILT = Step.path("FAULTLINE_PRIVATE", "built/maven");

  private Folders() {}

  /** Returns the version at which a commit has installed a package, or null. */
  static String builtVersion(Artifact artifact) {
    String[] versions = new File(BUILT, folder(artifact)).list();
    if (versions == null) {
      return null;
    }
    Arrays.sort(versions);
    return Arrays.stream(versions).filter(version -> isBuilt(artifact.setVersion(version))).findFirst().orElse(null);
  }

  static boolean isBuilt(Artifact artifact) {
    return new File(BUILT, path(Requests.pomOf(artifact))).isFile();
  }

  /** Returns the file of an artifact that was built or kept, or null. */
  static File find(Artifact artifact) {
    File file = new File(BUILT, path(artifact));
    if (Versions.isBuild(artifact.getVersion())) {
      file = Step.path("FAULTLINE_KEPT", "maven/" + path(artifact));
    }
    return file.isFile() ? file : null;
  }

  /** Keeps the files of SNAPSHOT builds. */
  static void keep(List<Artifact> artifacts) {
    if (artifacts.isEmpty()) {
      return;
    }
    String loop = "while [ $# -gt 0 ]; do sh \"$FAULTLINE_MANAGERS/keep.sh\" \"$1\" \"$2\"; shift 2; done >/dev/null 2>&1";
    List<String> command = new ArrayList<>(Arrays.asList("sh", "-c", loop, "keep"));
    for (Artifact artifact : artifacts) {
      // The file that Maven hands out is a copy named -SNAPSHOT, which another cell may overwrite.
      File original = new File(artifact.getFile().getParentFile(), fileName(artifact));
      command.add((original.isFile() ? original : artifact.getFile()).getPath());
      command.add("maven/" + path(artifact));
    }
    try {
      new ProcessBuilder(command).start().waitFor();
    } catch (IOException e) {
      // The build goes on without them.
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private static String folder(Artifact artifact) {
    return artifact.getGroupId().replace('.', '/') + "/" + artifact.getArtifactId();
  }

  private static String path(Artifact artifact) {
    return folder(artifact) + "/" + artifact.getBaseVersion() + "/" + fileName(artifact);
  }

  private static String fileName(Artifact artifact) {
    String classifier = artifact.getClassifier().isEmpty() ? "" : "-" + artifact.getClassifier();
    return artifact.getArtifactId() + "-" + artifact.getVersion() + classifier + "." + artifact.getExtension();
  }
}
