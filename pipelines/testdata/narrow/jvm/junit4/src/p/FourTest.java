package p;

import org.junit.Test;

public class FourTest {
  @Test public void one() { Ran.note("four"); }
  @Test public void oneMore() { Ran.note("four-more"); }
}
