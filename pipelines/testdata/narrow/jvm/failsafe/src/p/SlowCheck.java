package p;

import org.junit.Test;

public class SlowCheck {
  @Test public void one() { Ran.note("slow-in-" + System.getProperty("plugin.name")); }
}
