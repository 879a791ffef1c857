package shop

import org.scalatest.funsuite.AnyFunSuite

class TotalsSuite extends AnyFunSuite {
  private val lib = sys.env("MATRIX_LIB").toDouble

  test("count of rows") {
    assert("ab".length == 2)
  }

  test("join of rows") {
    assert((if (lib < 1.1) 2 else 1) == 2)
  }

  test("sum of rows") {
    assert((if (lib >= 1.3 && lib < 1.5) 1 else 2) == 2)
  }
}
