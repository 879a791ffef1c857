package p;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

public class FiveTest {
  @Test public void one() { Ran.note("five"); }
  @Test public void oneMore() { Ran.note("five-more"); }
  @ParameterizedTest @ValueSource(strings = {"a, $b", "c#d"}) public void rows(String text) { Ran.note("rows5"); }
}
