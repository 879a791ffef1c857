package p;

import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;

public class OuterTest {
  @Nested class Inner {
    @Test public void inside() { Ran.note("nested"); }
  }
}
