package faultline;

import java.util.Arrays;
import java.util.List;

/** One line of the file that hold.go writes. */
final class Hold {
  enum Kind {
    PREFER,
    FORCE,
    COMMIT
  }

  final Kind kind;
  final String name;
  final String version;
  final String asked;
  private final List<String> replaces;

  Hold(String line) {
    List<String> fields = Arrays.asList(line.split("\t", -1));
    kind = Kind.valueOf(fields.get(0));
    name = fields.get(1);
    version = fields.get(2);
    asked = fields.get(3);
    replaces = fields.subList(4, fields.size());
  }

  /**
   * Tells whether a request gives way to this hold.
   *
   * @param own whether the request is the project's own, and not that of a plugin
   */
  boolean replaces(String request, String resolved, boolean own) {
    if (replaces.isEmpty()) {
      return own;
    }
    if (replaces.contains(request) || replaces.contains(resolved)) {
      return true;
    }
    // What floats may have moved again since those versions were seen.
    if (Versions.floats(request) && request.equals(asked)) {
      return true;
    }
    if (!request.endsWith("SNAPSHOT")) {
      return false;
    }
    return request.equals(Versions.base(version)) || replaces.stream().map(Versions::base).anyMatch(request::equals);
  }
}
