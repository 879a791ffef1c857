package faultline;

import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.maven.model.Dependency;
import org.apache.maven.model.InputLocation;
import org.apache.maven.model.Model;
import org.apache.maven.model.Parent;
import org.apache.maven.model.io.xpp3.MavenXpp3Reader;
import org.apache.maven.project.MavenProject;
import org.codehaus.plexus.util.xml.pull.XmlPullParserException;
import org.eclipse.aether.artifact.Artifact;

/** Finds out what the project's parents and BOMs decide. */
final class Poms {
  private Poms() {}

  /** Notes the parent of a parent or a BOM, and the BOMs that it imports in turn. */
  static void noteAncestors(Artifact pom, Notes notes) {
    Model model;
    try (InputStream in = new FileInputStream(pom.getFile())) {
      model = new MavenXpp3Reader().read(in, false);
    } catch (IOException | XmlPullParserException e) {
      return; // Maven is about to say so
    }
    String name = Requests.name(pom);
    Parent parent = model.getParent();
    if (parent != null) {
      boolean isSibling = pom.getGroupId().equals(parent.getGroupId()) && pom.getBaseVersion().equals(parent.getVersion());
      Notes.Bound bound = isSibling ? Notes.Bound.EXACT : Notes.Bound.OPEN;
      notes.needs(name, pom.getVersion(), bound, parent.getGroupId() + ":" + parent.getArtifactId());
    }
    for (Dependency dependency : managed(model)) {
      if ("import".equals(dependency.getScope())) {
        String imported = name(dependency).replace("${project.groupId}", pom.getGroupId());
        notes.needs(name, pom.getVersion(), Notes.Bound.OPEN, imported);
        notes.needs(name, pom.getVersion(), Notes.Bound.MANAGES, imported);
      }
    }
  }

  /** Returns the parent or BOM that gives a package its version in a module, by the package's name. */
  static Map<String, String> managers(MavenProject module, Step step) {
    // The module's own list comes last, since a version in it overrules the managed one.
    List<Dependency> dependencies = new ArrayList<>(managed(module.getModel()));
    dependencies.addAll(module.getDependencies());
    Map<String, String> managers = new HashMap<>();
    for (Dependency dependency : dependencies) {
      InputLocation location = dependency.getLocation("version");
      String id = location == null || location.getSource() == null ? null : location.getSource().getModelId();
      String pom = id == null ? null : id.replaceFirst(":[^:]*$", "");
      managers.put(name(dependency), pom == null || step.makes(pom) ? null : pom);
    }
    managers.keySet().removeAll(overruled(module, step));
    return managers;
  }

  /** Returns the packages that a parent manages through a property which the project sets. */
  private static Set<String> overruled(MavenProject module, Step step) {
    Set<String> properties = new HashSet<>();
    Set<String> names = new HashSet<>();
    for (MavenProject project = module; project != null; project = project.getParent()) {
      Model written = project.getOriginalModel();
      if (step.makes(project.getGroupId() + ":" + project.getArtifactId())) {
        written.getProperties().stringPropertyNames().forEach(property -> properties.add("${" + property + "}"));
      }
      managed(written).stream().filter(d -> properties.contains(d.getVersion())).forEach(d -> names.add(name(d)));
    }
    return names;
  }

  private static List<Dependency> managed(Model model) {
    return model.getDependencyManagement() == null ? Collections.emptyList() : model.getDependencyManagement().getDependencies();
  }

  private static String name(Dependency dependency) {
    return dependency.getGroupId() + ":" + dependency.getArtifactId();
  }
}
