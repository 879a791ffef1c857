package faultline;

import java.io.File;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import org.eclipse.aether.artifact.Artifact;
import org.eclipse.aether.repository.RemoteRepository;

/** Writes the lines that notes.go reads, each once. */
final class Notes {
  enum Bound {
    OPEN,
    EXACT,
    MANAGES
  }

  private static final File FILE = Step.path("FAULTLINE_SEEN", "maven/notes");
  private static final Pattern CREDENTIALS = Pattern.compile("(?<=://)[^/]*@|[?#].*");
  /** Since 3.8, Maven blocks plain HTTP with a mirror at this address. */
  private static final String BLOCKED = "http://0.0.0.0/";

  private final Set<String> written = new HashSet<>();
  private final StringBuilder pending = new StringBuilder();

  void got(Artifact artifact, String asked, boolean direct, List<RemoteRepository> repositories) {
    Set<String> from = new LinkedHashSet<>();
    for (RemoteRepository repository : repositories) {
      boolean isCache = repository.getId().equals("faultline-cache") || repository.getId().equals("faultline-home");
      if (!isCache && !repository.getUrl().equals(BLOCKED) && repository.getPolicy(artifact.isSnapshot()).isEnabled()) {
        from.add(CREDENTIALS.matcher(repository.getUrl()).replaceAll(""));
      }
    }
    String floating = Versions.floats(asked) ? asked : "";
    add("got", Requests.name(artifact), artifact.getVersion(), floating, String.valueOf(direct), String.join("\t", from));
  }

  /** Notes what one version of a package needs. With the version "", it is true of any. */
  void needs(String name, String version, Bound bound, String needed) {
    add("needs", name, version, bound.name(), needed);
  }

  /** Maven may be killed at any time, so nothing waits for its end. */
  void flush() {
    if (pending.length() > 0) {
      Step.append(FILE, pending);
      pending.setLength(0);
    }
  }

  private void add(String... fields) {
    String line = String.join("\t", fields);
    if (written.add(line)) {
      pending.append(line).append('\n');
    }
  }
}
