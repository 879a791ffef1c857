package faultline;

import java.util.regex.Pattern;
import org.eclipse.aether.util.version.GenericVersionScheme;
import org.eclipse.aether.version.InvalidVersionSpecificationException;
import org.eclipse.aether.version.Version;
import org.eclipse.aether.version.VersionScheme;

/** What a version's text says. A "build" is one deployment of a SNAPSHOT, such as 1.0-20261229.101500-3. */
final class Versions {
  static final String RELEASE = "RELEASE";
  static final String LATEST = "LATEST";

  private static final Pattern TIMESTAMP = Pattern.compile("(?<=^|-)\\d{8}\\.\\d{6}-\\d+$");
  private static final Pattern RANGE_OF_ONE = Pattern.compile("\\[([^,]+)(,\\1)?]");
  private static final VersionScheme SCHEME = new GenericVersionScheme();

  private Versions() {}

  static boolean isBuild(String version) {
    return TIMESTAMP.matcher(version).find();
  }

  /** Returns a build's SNAPSHOT, and any other version as it is. */
  static String base(String version) {
    return TIMESTAMP.matcher(version).replaceFirst("SNAPSHOT");
  }

  static boolean isSnapshot(String version) {
    return base(version).endsWith("SNAPSHOT");
  }

  static boolean isRange(String asked) {
    return asked.startsWith("[") || asked.startsWith("(");
  }

  /** Tells whether a request may get another version tomorrow. */
  static boolean floats(String asked) {
    if (isRange(asked)) {
      return !RANGE_OF_ONE.matcher(asked).matches();
    }
    return asked.equals(RELEASE) || asked.equals(LATEST) || asked.endsWith("SNAPSHOT");
  }

  /** Tells whether a request could get a version. */
  static boolean admits(String asked, String version) {
    if (asked.equals(LATEST)) {
      return true;
    }
    if (asked.equals(RELEASE)) {
      return !isSnapshot(version);
    }
    if (!isRange(asked)) {
      return asked.equals(base(version));
    }
    try {
      return SCHEME.parseVersionConstraint(asked).containsVersion(parse(base(version)));
    } catch (InvalidVersionSpecificationException e) {
      return false; // a range in Gradle's or Ivy's spelling
    }
  }

  static Version parse(String version) {
    try {
      return SCHEME.parseVersion(version);
    } catch (InvalidVersionSpecificationException e) {
      throw new IllegalStateException(e); // this scheme takes any text
    }
  }
}
