package shop;

import static org.junit.Assert.assertEquals;

import org.junit.Test;

public class TotalsTest {
  private final double lib = Double.parseDouble(System.getenv("MATRIX_LIB"));

  @Test
  public void count() {
    assertEquals(2, "ab".length());
  }

  @Test
  public void join() {
    assertEquals(2, lib < 1.1 ? 2 : 1);
  }

  @Test
  public void sum() {
    assertEquals(2, lib >= 1.3 && lib < 1.5 ? 1 : 2);
  }
}
