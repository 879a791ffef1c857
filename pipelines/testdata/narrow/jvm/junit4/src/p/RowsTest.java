package p;

import org.junit.Test;
import org.junit.runner.RunWith;
import org.junit.runners.Parameterized;

@RunWith(Parameterized.class)
public class RowsTest {
  @Parameterized.Parameters(name = "{0}") public static Object[] rows() { return new Object[] {"a, $b", "c#d"}; }
  @Parameterized.Parameter public String text;
  @Test public void row() { Ran.note("rows4"); }
  @Test public void unasked() { Ran.note("rows4-more"); }
}
