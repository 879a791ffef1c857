// sbt reads this as if it lay in the build's project folder. It applies our plugins there, where the build's own
// plugins are resolved, and they add themselves to the build.
//
// sbt compiles this file again in each fresh copy of a project, so it is small, and the plugins' jar is cached. No
// version of sbt may fail on it, so the compiler is found by reflection. If anything goes wrong, nothing is seen.

try {
  val folder: File = file(sys.env("FAULTLINE_MANAGERS")) / "sbt"
  val isHeld: Boolean = sys.env.get("FAULTLINE_HOLD").exists(hold => (file(hold) / "sbt" / "holds").exists)
  val plugins: List[String] = if (isHeld) List("Hold", "See") else List("See")
  val sources: List[File] = ("Graph" :: plugins).map(name => folder / (name + ".scala"))
  val sbtLoader: ClassLoader = classOf[Project].getClassLoader
  def jarOf(name: String): File = IO.toFile(sbtLoader.loadClass(name).getProtectionDomain.getCodeSource.getLocation)
  val sbtFolder: File = jarOf("sbt.Project").getParentFile
  val key: String = Hash.toHex(Hash(sources.map(IO.read(_)).mkString))
  val jar: File = file(sys.env("FAULTLINE_CACHE")) / "sbt-plugins" / ("faultline-" + sbtFolder.getName + "-" + key + ".jar")

  if (!jar.exists) IO.withTemporaryDirectory { (classes: File) =>
    val libraries: Seq[File] = List(sbtFolder, jarOf("scala.Option").getParentFile).flatMap(top => (top ** "*.jar").get())
    val classPath: String = libraries.mkString(java.io.File.pathSeparator)
    val arguments: List[String] = List("-nowarn", "-classpath", classPath, "-d", classes.getPath) ++ sources.map(_.getPath)
    val compile = sbtLoader.loadClass("scala.tools.nsc.Main").getMethod("process", classOf[Array[String]])
    val silence = new java.io.ByteArrayOutputStream
    // After an error the jar has no plugin, and no later run tries again.
    if (scala.Console.withOut(silence)(scala.Console.withErr(silence)(compile.invoke(null, arguments.toArray))) == java.lang.Boolean.TRUE) {
      IO.writeLines(classes / "sbt" / "sbt.autoplugins", plugins.map("faultline." + _))
    }
    // Other cells may be reading the jar, or writing it.
    val partial: File = jar.getParentFile / (classes.getName + ".partial")
    IO.zip(Path.allSubpaths(classes), partial)
    partial.renameTo(jar)
  }

  val loader = new java.net.URLClassLoader(Array(jar.toURI.toURL), sbtLoader)
  plugins.flatMap { (name: String) =>
    loader.loadClass("faultline." + name).getMethod("metaBuildSettings").invoke(null).asInstanceOf[Seq[Def.Setting[_]]]
  }
} catch {
  case _: Exception | _: LinkageError => List.empty[Def.Setting[_]]
}
