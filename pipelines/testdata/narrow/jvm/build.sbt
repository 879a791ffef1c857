// This version comes with its compiler bridge, which sbt would otherwise have to build.
ThisBuild / scalaVersion := "2.13.16"

lazy val scalatest: Project = project.settings(
  libraryDependencies += "org.scalatest" %% "scalatest" % "3.2.19" % Test,
  Test / unmanagedSourceDirectories := Seq(file("scalatest/src"), file("shared")).map(_.getAbsoluteFile),
  Test / testOptions += Tests.Argument("-oD"),
  // Suites that run side by side mix their lines in the log, from which the test reads their results.
  Test / parallelExecution := false,
)
