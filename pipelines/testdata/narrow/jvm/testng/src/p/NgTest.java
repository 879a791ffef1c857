package p;

import org.testng.annotations.Test;

public class NgTest {
  @Test public void one() { Ran.note("ng"); }
  @Test public void oneMore() { Ran.note("ng-more"); }
}
