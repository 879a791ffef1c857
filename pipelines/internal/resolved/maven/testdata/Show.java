import java.io.File;
import java.net.URL;
import java.util.Collections;
import java.util.Scanner;
import org.apache.maven.artifact.Artifact;
import org.apache.maven.execution.MavenSession;
import org.apache.maven.plugin.AbstractMojo;
import org.apache.maven.project.MavenProject;
import org.eclipse.aether.RepositorySystem;
import org.eclipse.aether.artifact.DefaultArtifact;
import org.eclipse.aether.installation.InstallRequest;

/** A plugin that prints which jars it and the project really have. With -Dinstall, it installs the project. */
public class Show extends AbstractMojo {
  private MavenSession session;
  private RepositorySystem system;

  @Override
  public void execute() {
    MavenProject project = session.getCurrentProject();
    try {
      for (URL file : Collections.list(Show.class.getClassLoader().getResources("version.txt"))) {
        show("plugin", file);
      }
      for (Artifact artifact : project.getArtifacts()) {
        if (artifact.getFile().getName().endsWith(".jar")) {
          show("project", new URL("jar:" + artifact.getFile().toURI() + "!/version.txt"));
        }
      }
      System.out.println("note " + project.getProperties().getProperty("note"));
      if (System.getProperty("install") != null) {
        install(project);
      }
    } catch (Exception e) {
      throw new IllegalStateException(e);
    }
  }

  private static void show(String user, URL file) throws Exception {
    try (Scanner text = new Scanner(file.openStream())) {
      System.out.println(user + " " + text.nextLine());
    }
  }

  private void install(MavenProject project) throws Exception {
    String name = project.getGroupId() + ":" + project.getArtifactId();
    InstallRequest request = new InstallRequest();
    request.addArtifact(new DefaultArtifact(name + ":pom:" + project.getVersion()).setFile(project.getFile()));
    request.addArtifact(new DefaultArtifact(name + ":jar:" + project.getVersion()).setFile(new File(project.getBasedir(), "made.jar")));
    system.install(session.getRepositorySession(), request);
  }
}
