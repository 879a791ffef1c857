package p;

import org.junit.Test;

public class UnitTest {
  @Test public void one() { Ran.note("unit"); }
}
