package faultline

import java.io.File

import scala.collection.concurrent.TrieMap
import scala.util.Try
import scala.xml.{Elem, XML}

import lmcoursier.definitions.Module
import lmcoursier.{CoursierConfiguration, FromSbt}
import sbt.librarymanagement.{ModuleDescriptorConfiguration, ModuleID, ModuleReport, UpdateReport}

/** One version of a module in a report. Its name is GROUP:ARTIFACT, as in a Maven repository. */
final case class Resolved(name: String, version: String, module: Module, files: Seq[File], isTool: Boolean) {
  def group: String = module.organization.value
}

/** A request for a module, by another one or else by the project. */
final case class Request(by: Option[Resolved], name: String, module: Module, version: String)

/** What one project resolved, and what asked for it. */
final class Graph(report: Option[UpdateReport], project: ModuleDescriptorConfiguration, settings: CoursierConfiguration, isMetaBuild: Boolean) {
  private val ownProjects: Set[Module] = (settings.interProjectDependencies ++ settings.extraProjects).map(_.module).toSet

  /** A meta-build's other configurations have only sbt itself, which no hold can move. */
  val modules: Seq[Resolved] = {
    val configurations = report.toSeq.flatMap(_.configurations).filter(!isMetaBuild || _.configuration.name == "runtime")
    val (tools, others) = configurations.partition(_.configuration.name.startsWith("scala-"))
    val all = others.flatMap(_.modules).distinct.map(resolved(_, isTool = false)) ++ tools.flatMap(_.modules).map(resolved(_, isTool = true))
    all.distinct.filterNot(found => ownProjects(found.module))
  }

  /** sbt drops the graph's edges from a report, so they are read from the POMs beside the jars. */
  val requests: Seq[Request] = {
    val own = project.dependencies.filter(id => !isMetaBuild || id.configurations.forall(_.contains("compile")))
    val direct = own.map(id => Request(None, nameOf(moduleOf(id)), moduleOf(id), id.revision))
    // An older plugin's POM names another plugin without the suffix.
    val byName = modules.reverse.flatMap(found => List(found.name -> found, s"${found.group}:${found.module.name.value}" -> found)).toMap
    val indirect = for {
      parent <- modules
      pom <- parent.files.filter(_.getName.endsWith(".pom"))
      (name, version) <- Pom.dependencies(pom)
      child <- byName.get(name)
    } yield Request(Some(parent), child.name, child.module, version.getOrElse(if (child.group == parent.group) child.version else ""))
    direct.filterNot(request => ownProjects(request.module)) ++ indirect
  }

  /** The project's own requests come first. */
  val requestsFor: Map[String, Seq[Request]] = requests.groupBy(_.name).withDefaultValue(Nil)

  /** Tells whether the build's `dependencyOverrides` choose a module's version. */
  def isOverridden(module: Module): Boolean = settings.forceVersions.exists(_._1 == module)

  private def moduleOf(id: ModuleID): Module = {
    val info = project.scalaModuleInfo
    FromSbt.moduleVersion(id, info.fold("")(_.scalaFullVersion), info.fold("")(_.scalaBinaryVersion), optionalCrossVer = true)._1
  }

  private def nameOf(module: Module): String = {
    val suffixes = if (module.attributes.contains("sbtVersion")) List("scalaVersion", "sbtVersion").flatMap(module.attributes.get) else Nil
    module.organization.value + ":" + (module.name.value :: suffixes).mkString("_")
  }

  private def resolved(report: ModuleReport, isTool: Boolean): Resolved = {
    val jars = report.artifacts.map(_._2)
    val poms = report.artifacts.map { case (artifact, jar) =>
      val ending = artifact.classifier.fold("")("-" + _) + "." + artifact.extension
      new File(jar.getPath.stripSuffix(ending) + ".pom")
    }
    val revision = report.module.revision
    val timestamp = jars.flatMap(jar => Versions.Timestamp.findFirstIn(jar.getName)).headOption
    val base = Versions.base(revision)
    val version = timestamp.filter(_ => base.endsWith("-SNAPSHOT")).fold(revision)(base.stripSuffix("SNAPSHOT") + _)
    val module = moduleOf(report.module)
    Resolved(nameOf(module), version, module, (jars ++ poms.filter(_.isFile)).distinct, isTool)
  }
}

object Pom {
  private val read: TrieMap[File, Seq[(String, Option[String])]] = TrieMap.empty
  private val Property = """\$\{([^}]*)\}""".r

  /** Returns the name of each dependency, and its version unless a parent has that. */
  def dependencies(file: File): Seq[(String, Option[String])] = read.getOrElseUpdate(file, Try(parse(XML.loadFile(file))).getOrElse(Nil))

  private def parse(pom: Elem): Seq[(String, Option[String])] = {
    val own = List("groupId", "version").flatMap { key =>
      ((pom \ key) ++ (pom \ "parent" \ key)).headOption.map(s"project.$key" -> _.text.trim)
    }
    val properties: Map[String, String] = (pom \ "properties" \ "_").map(node => node.label -> node.text.trim).toMap ++ own
    def expand(text: String): String =
      Property.replaceAllIn(text.trim, found => scala.util.matching.Regex.quoteReplacement(properties.getOrElse(found.group(1), found.matched)))

    val passedOn = (pom \ "dependencies" \ "dependency").filter { dependency =>
      Set("", "compile", "runtime")((dependency \ "scope").text.trim) && (dependency \ "optional").text.trim != "true"
    }
    passedOn.map { dependency =>
      val name = expand((dependency \ "groupId").text) + ":" + expand((dependency \ "artifactId").text)
      name -> Some(expand((dependency \ "version").text)).filter(version => version.nonEmpty && !version.contains("${"))
    }
  }
}

/** Coursier's own rules are not on the class path, and Ivy's print a line when they are first used. */
object Versions {
  val Timestamp = """\d{8}\.\d{6}-\d+""".r
  private val Range = """([\[\](])([^,]*),([^,]*)([\[\])])""".r

  def base(version: String): String = version.replaceAll(Timestamp.regex + "$", "SNAPSHOT")

  def floats(request: String): Boolean =
    request.endsWith("-SNAPSHOT") || request.endsWith("+") || request.contains(",") || isLatest(request)

  def admits(request: String, version: String): Boolean = request.replace(" ", "") match {
    case Range(opening, lower, upper, closing) =>
      val isAbove = lower.isEmpty || (if (opening == "[") compare(version, lower) >= 0 else compare(version, lower) > 0)
      val isBelow = upper.isEmpty || (if (closing == "]") compare(version, upper) <= 0 else compare(version, upper) < 0)
      isAbove && isBelow
    case prefix if prefix.endsWith("+") => version.startsWith(prefix.stripSuffix("+"))
    case "latest.release" | "RELEASE"   => !base(version).endsWith("-SNAPSHOT")
    case other                          => other == version || other == base(version) || isLatest(other)
  }

  /** A word such as RC or SNAPSHOT comes before the release, and missing numbers are 0. */
  def compare(a: String, b: String): Int = {
    val order = Ordering[(BigInt, String)]
    val release = (BigInt(0), "")
    def parts(version: String): List[(BigInt, String)] = """\d+|[a-z]+""".r.findAllIn(base(version).toLowerCase).toList.map {
      case number if number.head.isDigit => (BigInt(number), "")
      case "final" | "ga" | "release"    => release
      case word                          => (BigInt(-1), word)
    }
    parts(a).zipAll(parts(b), release, release).map { case (x, y) => order.compare(x, y) }.find(_ != 0).getOrElse(0)
  }

  private def isLatest(request: String): Boolean = request.startsWith("latest.") || request == "RELEASE" || request == "LATEST"
}
