package p

import org.scalatest.flatspec.AnyFlatSpec
import org.scalatest.funsuite.AnyFunSuite

class SumSuite extends AnyFunSuite {
  test("adds") { Ran.note("adds") }
  test("it's \"$(exit 1)\", and costs more in 1.2.0 [*]") { Ran.note("awkward") }
}

class StackSpec extends AnyFlatSpec {
  "A stack" should "pop the last" in { Ran.note("pops") }
  it should "push" in { Ran.note("pushes") }
}
