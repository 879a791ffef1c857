package faultline

import scala.annotation.tailrec
import scala.concurrent.duration.Duration
import scala.util.Try

import lmcoursier.definitions.Module
import lmcoursier.{CoursierConfiguration, CoursierDependencyResolution}
import sbt.Keys._
import sbt._
import sbt.librarymanagement.{DependencyResolution, DependencyResolutionInterface, ModuleDescriptor}
import sbt.librarymanagement.{UnresolvedWarning, UnresolvedWarningConfiguration, UpdateConfiguration}

/** Holds modules at other versions. Package jvmbuild describes the holds. */
object Hold extends AutoPlugin {
  override def trigger: PluginTrigger = allRequirements
  override def requires: Plugins = plugins.JvmPlugin
  override def projectSettings: Seq[Setting[_]] = settings(isMetaBuild = false)

  def metaBuildSettings: Seq[Setting[_]] = settings(isMetaBuild = true)

  private def settings(isMetaBuild: Boolean): Seq[Setting[_]] = List(
    forceUpdatePeriod := Some(Duration.Zero), // sbt's cache of reports knows nothing of holds
    dependencyResolution := {
      val plain = dependencyResolution.value
      val holding = new HoldingResolution(plain, csrConfiguration.value, projectID.value.organization, isMetaBuild)
      if (useCoursier.value) DependencyResolution(holding) else plain
    }
  )
}

/** One line of the holds. The repository is one of ours that has the version. */
final case class Held(name: String, version: String, isForced: Boolean, asked: String, replaces: Seq[String], repository: Option[File])

object Held {
  private val built: File = file(sys.env("FAULTLINE_PRIVATE")) / "built" / "maven"
  private val kept: File = file(sys.env("FAULTLINE_KEPT")) / "maven"
  val all: Seq[Held] = IO.readLines(file(sys.env("FAULTLINE_HOLD")) / "sbt" / "holds", IO.utf8).flatMap(parse(_))
  val byName: Map[String, Seq[Held]] = all.groupBy(_.name).withDefaultValue(Nil)

  /** Returns nothing for a commit that is yet to be built. */
  private def parse(line: String): Option[Held] = {
    val Array(name, version, mode, asked, replaces, commit) = line.split("\t", -1)
    val Array(group, artifact) = name.split(':')
    val folder = group.replace('.', '/') + "/" + artifact
    val held = Held(name, version, mode == "force", asked, replaces.split(' ').filter(_.nonEmpty).toList, None)
    if (commit.nonEmpty) {
      val installed = IO.listFiles(new File(built, folder)).filter(_.isDirectory).map(_.getName).sorted
      // If it installed nothing, no release may be tested in its place.
      val missing = Some(s"not-installed-by-$commit").filter(_ => built.exists && !sys.env.contains("FAULTLINE_SOURCE"))
      installed.headOption.orElse(missing).map(first => held.copy(version = first, repository = Some(built)))
    } else {
      val isKept = new File(kept, s"$folder/${Versions.base(version)}/$artifact-$version.pom").isFile
      Some(if (isKept) held.copy(repository = Some(kept)) else held)
    }
  }
}

/**
 * Whether a hold applies depends on what a project would get without it. So the project is resolved on trial, the holds
 * that apply to its graph are put in force, and that repeats until no more do: an older version may bring other modules.
 */
final class HoldingResolution(plain: DependencyResolution, coursier: CoursierConfiguration, organization: String, isMetaBuild: Boolean)
    extends DependencyResolutionInterface {

  override def moduleDescriptor(settings: ModuleDescriptorConfiguration): ModuleDescriptor = plain.moduleDescriptor(settings)

  override def update(
      module: ModuleDescriptor,
      options: UpdateConfiguration,
      warnings: UnresolvedWarningConfiguration,
      log: Logger
  ): Either[UnresolvedWarning, UpdateReport] = {
    @tailrec def decide(project: ModuleDescriptorConfiguration, forced: Map[Module, String], right: Map[Module, String]): Map[Module, String] = {
      val trial = Try(resolution(forced).update(module, options.withMissingOk(true), warnings, Logger.Null))
      val graph = new Graph(trial.toOption.flatMap(_.toOption), project, coursier, isMetaBuild)
      val decisions = new Decisions(graph, forced, right, isMetaBuild)
      if (decisions.changes.isEmpty) forced else decide(project, forced ++ decisions.changes, right ++ decisions.rightAlready)
    }
    module.moduleSettings match {
      // sbt and its plugins fetch their tools this way too.
      case project: ModuleDescriptorConfiguration if project.module.organization == organization =>
        resolution(decide(project, Map.empty, Map.empty)).update(module, options, warnings, log)
      case _ => plain.update(module, options, warnings, log)
    }
  }

  /** Coursier reports no eviction of a module whose version is forced, so sbt makes no error of one. */
  private def resolution(forced: Map[Module, String]): DependencyResolution = {
    // They come first, since a repository that has dropped a SNAPSHOT's build gives Coursier its newest one instead.
    val ours = Held.all.flatMap(_.repository).distinct.map { folder =>
      MavenRepository("faultline-" + folder.getParentFile.getName, folder.toURI.toString)
    }
    val holding = coursier
      .withResolvers(ours.toVector ++ coursier.resolvers)
      .withForceVersions((coursier.forceVersions.toMap ++ forced).toVector)
    CoursierDependencyResolution(if (forced.isEmpty) holding else holding.withStrict(None))
  }
}

/**
 * Which versions one trial shows to be wrong. Only those are forced, since Coursier does that in all configurations of a
 * project, and since it would hide an eviction error.
 *
 * @param rightBefore the held versions that needed no force in an earlier trial
 */
final class Decisions(graph: Graph, forced: Map[Module, String], rightBefore: Map[Module, String], isMetaBuild: Boolean) {
  def rightAlready: Map[Module, String] = {
    val single = graph.modules.groupBy(_.module).values.filter(_.map(_.version).distinct.size == 1).map(_.head)
    single.filter(found => forcedVersion(found.name, Some(found)).contains(found.version)).map(found => found.module -> found.version).toMap
  }

  lazy val changes: Map[Module, String] = {
    val resolved = graph.modules.flatMap(found => wanted(found.name, Some(found)).filter(_ != found.version).map(found.module -> _))
    val missing = graph.requests.filterNot(request => graph.modules.exists(_.name == request.name))
    val unresolved = missing.flatMap(request => wanted(request.name, None).map(request.module -> _))
    (resolved ++ unresolved).toMap -- forced.keys
  }

  private def wanted(name: String, found: Option[Resolved]): Option[String] = {
    val requests = graph.requestsFor(name)
    forcedVersion(name, found)
      .orElse(found.flatMap(module => rightBefore.get(module.module)))
      .orElse(Held.byName(name).find(held => !held.isForced && isPreferred(held, requests.map(_.version), found)).map(_.version))
      .orElse(versionToFollow(requests))
  }

  private def forcedVersion(name: String, found: Option[Resolved]): Option[String] = {
    val candidates = Held.byName(name).filter(_.isForced)
    val requests = graph.requestsFor(name)
    val selected = found.map(_.version)
    // A floating request may have moved on since the hold was made.
    val deciding = requests.map(_.version).filter(request => selected.forall(Versions.admits(request, _)))
    def isAdmitted(version: String): Boolean = deciding.exists(Versions.admits(_, version))
    val isProjects = if (isMetaBuild) requests.exists(_.by.isEmpty) else !found.exists(_.isTool)

    val exact = candidates.filter(held => selected.exists(held.replaces.contains))
    val fitting = if (exact.nonEmpty) exact else candidates.filter(held => if (held.replaces.isEmpty) isProjects else held.replaces.exists(isAdmitted))
    val versions = fitting.map(_.version)
    versions.find(selected.contains).orElse(versions.find(isAdmitted)).orElse(versions.headOption)
  }

  /** A forced version overrules every request, so each must be content with it. */
  private def isPreferred(held: Held, requests: Seq[String], found: Option[Resolved]): Boolean = {
    val (floating, fixed) = requests.filter(_.nonEmpty).partition(Versions.floats)
    val isSameSnapshot = found.exists(module => Versions.base(module.version) == Versions.base(held.version))
    val isAdmitted = isSameSnapshot || floating.nonEmpty && floating.forall(Versions.admits(_, held.version))
    val isNamed = found.exists(module => requests.contains(module.version)) || fixed.exists(Versions.compare(_, held.version) > 0)
    val isOverridden = !isSameSnapshot && found.exists(module => graph.isOverridden(module.module))
    val isAskedAsBefore = floating.exists(_.replace(" ", "") == held.asked) || found.exists(module => Versions.admits(held.asked, module.version))
    isAdmitted && isAskedAsBefore && !isNamed && !isOverridden
  }

  /** Modules that are released together move together. */
  private def versionToFollow(requests: Seq[Request]): Option[String] = {
    val versions = for {
      request <- requests
      leader <- request.by
      if forced.contains(leader.module) && leader.group == request.module.organization.value
      if request.version == leader.version
    } yield leader.version
    versions.headOption
  }
}
