package p;

import org.junit.Test;

public class ServerIT {
  @Test public void one() { Ran.note("server-in-" + System.getProperty("plugin.name")); }
  @Test public void oneMore() { Ran.note("server-more"); }
}
