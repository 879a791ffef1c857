package faultline.agent;

import java.io.BufferedReader;
import java.io.File;
import java.io.InputStreamReader;
import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.net.URL;
import java.net.URLClassLoader;
import java.security.ProtectionDomain;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * Adds the extension to Maven's own class path, as if it were in lib/ext. It changes no class.
 *
 * <p>maven.ext.class.path would not do: the user may set it too, and the extension is compiled against Maven's jars,
 * which a wrapper has yet to download when the step starts.
 */
public final class Agent implements ClassFileTransformer {
  private static boolean started;

  private final Instrumentation instrumentation;

  private Agent(Instrumentation instrumentation) {
    this.instrumentation = instrumentation;
  }

  public static void premain(String options, Instrumentation instrumentation) {
    // The option may be given twice, and a script may have cleared the variables.
    if (started || System.getenv("FAULTLINE_MANAGERS") == null) {
      return;
    }
    started = true;
    restoreOptions();
    instrumentation.addTransformer(new Agent(instrumentation));
  }

  /** Sets the trust store and the local repository, if a script's own MAVEN_OPTS has dropped them. */
  private static void restoreOptions() {
    String defaults = System.getenv("FAULTLINE_MAVEN_DEFAULTS");
    if (defaults == null) {
      return;
    }
    boolean hasTrustStore = System.getProperty("javax.net.ssl.trustStore") != null;
    for (String option : defaults.trim().split(" +")) {
      int equals = option.indexOf('=');
      if (equals < 0 || hasTrustStore && option.startsWith("-Djavax.net.ssl.")) {
        continue;
      }
      System.getProperties().putIfAbsent(option.substring("-D".length(), equals), option.substring(equals + 1));
    }
  }

  @Override
  public byte[] transform(ClassLoader loader, String name, Class<?> redefined, ProtectionDomain domain, byte[] code) {
    if ("org/apache/maven/cli/MavenCli".equals(name)) {
      instrumentation.removeTransformer(this);
      try {
        extend((URLClassLoader) loader);
      } catch (Exception e) {
        // Maven runs without the extension.
      }
    }
    return null;
  }

  private static void extend(URLClassLoader maven) throws Exception {
    boolean isMaven4 = maven.findResource("org/apache/maven/api/Session.class") != null;
    if (isMaven4) {
      return;
    }
    String script = System.getenv("FAULTLINE_MANAGERS") + "/maven/compile.sh";
    List<String> command = new ArrayList<>(Arrays.asList("sh", script, "extension"));
    for (URL jar : maven.getURLs()) {
      command.add(new File(jar.toURI()).getPath());
    }
    Process compiler = new ProcessBuilder(command).redirectError(new File("/dev/null")).start();
    try (BufferedReader output = new BufferedReader(new InputStreamReader(compiler.getInputStream()))) {
      String jar = output.readLine();
      if (compiler.waitFor() == 0) {
        maven.getClass().getMethod("addURL", URL.class).invoke(maven, new File(jar).toURI().toURL());
      }
    }
  }
}
