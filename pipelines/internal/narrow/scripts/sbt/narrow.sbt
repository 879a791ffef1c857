// Runs only the tests that a probe asks for. Every module and configuration inherits these options, and sbt runs only
// the suites that pass all filters.

Global / testOptions ++= sys.env.get("FAULTLINE_NARROW").toList.flatMap { (folder: String) =>
  def read(name: String): List[String] = IO.readLines(file(folder) / "sbt" / name, IO.utf8)
  val suites: List[String] = read("suites")
  // A log names a suite without its package.
  def isWanted(suite: String): Boolean = suites.exists(wanted => s".$suite".endsWith(s".$wanted"))
  val arguments: List[String] = read("substrings").flatMap(text => List("-z", text))
  List[TestOption](Tests.Filter(isWanted), Tests.Argument(TestFrameworks.ScalaTest, arguments: _*))
}
