package faultline

import java.net.URI
import java.util.UUID

import scala.collection.mutable
import scala.concurrent.duration.Duration
import scala.sys.process.{Process, ProcessLogger}

import lmcoursier.CoursierConfiguration
import sbt.Keys._
import sbt._

/** Notes what `update` gives, from its cache or not, and keeps SNAPSHOT builds. Package jvmbuild describes the notes. */
object See extends AutoPlugin {
  override def trigger: PluginTrigger = allRequirements
  override def requires: Plugins = plugins.JvmPlugin
  override def projectSettings: Seq[Setting[_]] = settings(isMetaBuild = false)

  def metaBuildSettings: Seq[Setting[_]] = {
    val ownJar: File = IO.toFile(getClass.getProtectionDomain.getCodeSource.getLocation)
    settings(isMetaBuild = true) :+ (Compile / unmanagedJars += Attributed.blank(ownJar))
  }

  private def settings(isMetaBuild: Boolean): Seq[Setting[_]] = {
    val noting: Setting[_] = update := {
      val report = update.value
      val project = moduleSettings.value
      val coursier = csrConfiguration.value
      try note(new Graph(Some(report), project.asInstanceOf[ModuleDescriptorConfiguration], coursier, isMetaBuild), coursier)
      catch { case _: Exception | _: LinkageError => () } // the build goes on unseen
      report
    }
    // sbt would reuse an earlier step's report, whatever has been published since.
    if (sys.env.contains("FAULTLINE_REFRESH")) List(noting, forceUpdatePeriod := Some(Duration.Zero)) else List(noting)
  }

  private val fileName: String = UUID.randomUUID.toString + ".tsv"
  private val noted: mutable.Set[String] = mutable.Set.empty
  private val kept: mutable.Set[String] = mutable.Set.empty

  private def note(graph: Graph, coursier: CoursierConfiguration): Unit = synchronized {
    val repositories = coursier.resolvers.collect { case repository: MavenRepository => "from\t" + withoutCredentials(repository.root) }
    val needs = graph.requests.groupBy(_.by).withDefaultValue(Nil)
    val lines = graph.modules.flatMap { module =>
      val requests = graph.requestsFor(module.name)
      val direct = requests.find(_.by.isEmpty).map(_ => "direct")
      val needed = needs(Some(module)).map(request => s"needs\t${request.name}\t${request.version}")
      val facts = List("resolved") ++ repositories ++ direct ++ asked(module, requests.map(_.version)).map("asked\t" + _) ++ needed
      facts.map(fact => s"${module.name}\t${module.version}\t$fact\n")
    }
    val text = lines.filter(noted.add).mkString
    if (text.nonEmpty) IO.append(file(sys.env("FAULTLINE_SEEN")) / "sbt" / fileName, text)
    graph.modules.filter(module => Versions.base(module.version) != module.version).foreach(keep)
  }

  /** Returns the request that let a module float. A SNAPSHOT does, unless it was asked for by its timestamp. */
  private def asked(module: Resolved, requests: Seq[String]): Option[String] = {
    val base = Versions.base(module.version)
    val floating = requests.find(request => Versions.floats(request) && Versions.admits(request, module.version))
    floating.orElse(Some(base).filter(_.endsWith("-SNAPSHOT") && !requests.contains(module.version)))
  }

  private def withoutCredentials(url: String): String = {
    val path = if (url.startsWith("file:")) scala.util.Try(new URI(url).getPath).toOption.flatMap(Option(_)) else None
    path.fold(url.replaceAll("(?<=://)[^/]*@|[?#].*", ""))("file://" + _).stripSuffix("/")
  }

  private def keep(module: Resolved): Unit = {
    val folder = List("maven", module.group.replace('.', '/'), module.name.split(':').last, Versions.base(module.version))
    for (source <- module.files) {
      val path = (folder :+ source.getName.replace("%2B", "+")).mkString("/") // as Coursier's cache spells it
      if (kept.add(path)) Process(List("sh", sys.env("FAULTLINE_MANAGERS") + "/keep.sh", source.getPath, path)).!(ProcessLogger(_ => ()))
    }
  }
}
