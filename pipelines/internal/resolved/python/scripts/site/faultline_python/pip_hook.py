"""Runs inside pip. What it uses of pip's resolver has been the same since 20.3."""

import atexit
import contextlib
import os
import sys
import sysconfig
import traceback
from typing import Any, Dict, List, Optional

from . import environments, folders, holds, notes, step_variables, variable

# Set while pip resolves, so a resolve that finds it set is for an isolated build.
RESOLVING = "FAULTLINE_PIP_RESOLVING"


def patch_pip(_: Any) -> None:
    version = tuple(int(number) for number in sys.modules["pip"].__version__.split(".")[:2] if number.isdigit())
    if version < (20, 3) or any(argument.endswith("legacy-resolver") for argument in sys.argv):
        atexit.register(note_after_old_resolver)
        return
    # The variable hides the constraints in pip.conf, so it must be just as the user had it.
    files = holds.users_files("PIP_CONSTRAINT")
    os.environ.pop("PIP_CONSTRAINT", None)
    if files:
        os.environ["PIP_CONSTRAINT"] = " ".join(files)


def note_after_old_resolver() -> None:
    with contextlib.suppress(Exception):
        if "install" in sys.argv:
            words = [part for argument in sys.argv for part in argument.split("=", 1)]
            targets = [value for option, value in zip(words, words[1:]) if option in ("-t", "--target")]
            for folder in targets or [sysconfig.get_path("purelib")]:
                notes.write([], [folders.read(info, []) for info in folders.metadata_folders(folder)])


def patch_resolver(module: Any) -> None:
    plain_resolve = module.Resolver.resolve

    def resolve(resolver: Any, root_reqs: List[Any], *arguments: Any, **options: Any) -> Any:
        is_for_build = RESOLVING in os.environ
        held = holds.load()
        if held or holds.has_repositories() or variable("REFRESH"):
            avoid_built_wheels(resolver)
        roots = list(root_reqs)
        # If a later pip is built otherwise, it runs unheld, and Faultline sees that.
        with contextlib.suppress(AttributeError, ImportError, TypeError):
            add_holds(resolver, roots, held, is_for_build)
        os.environ[RESOLVING] = "1"
        try:
            result = plain_resolve(resolver, roots, *arguments, **options)
        except Exception as error:
            with contextlib.suppress(Exception):
                note_failed_build(resolver, error)
                name_holds_in_conflict(error, held)
            raise
        finally:
            if not is_for_build:
                del os.environ[RESOLVING]
        with contextlib.suppress(Exception):
            if "--dry-run" not in sys.argv:
                note_result(resolver, held, is_for_build)
        return result

    module.Resolver.resolve = resolve


def avoid_built_wheels(resolver: Any) -> None:
    """Keeps pip from its cache of built wheels, which would hide a change in their sources or in what builds them."""
    with contextlib.suppress(AttributeError):
        cache = resolver.factory._wheel_cache
        cache.cache_dir = None
        cache._wheel_cache.cache_dir = None


def add_holds(resolver: Any, roots: List[Any], held: Dict[str, holds.Hold], is_for_build: bool) -> None:
    """Adds a constraint for each hold to pip's requirements and constraints."""
    from pip._internal.req.constructors import install_req_from_line

    in_effect = {}
    for name, hold in held.items():
        own = [root for root in roots if root.name and notes.canonical(root.name) == name and root.match_markers()]
        if hold.mode == "prefer" and any(is_pinned(root) for root in own):
            continue
        if hold.mode == "override" and not is_for_build:
            for root in own:
                unpin(root)
                resolver.factory.preparer.require_hashes = False  # they are those of another version
        in_effect[name] = hold
        roots.append(install_req_from_line(hold.constraint(), constraint=True))
    if in_effect:
        offer_only_held(resolver.factory._finder, in_effect)
        if not is_for_build:
            override_local_projects(resolver.factory, in_effect)


def name_holds_in_conflict(error: Exception, held: Dict[str, holds.Hold]) -> None:
    """Adds to pip's last line which holds it refused, since with --quiet it names only what requires them."""
    conflict = error.__cause__ or error.__context__
    names = {cause.requirement.name.partition("[")[0] for cause in conflict.causes}
    refused = ["{} {}".format(name, " or ".join(held[name].versions)) for name in sorted(names) if name in held]
    if refused:
        error.args = ("{} (Faultline holds {})".format(error.args[0], ", ".join(refused)),)


def is_pinned(requirement: Any) -> bool:
    is_exact = any(clause.operator in ("==", "===") and "*" not in clause.version for clause in requirement.specifier)
    return is_exact or bool(requirement.link)


def unpin(requirement: Any) -> None:
    requirement.req = type(requirement.req)(str(requirement.req))  # pip shares parsed requirements
    requirement.req.specifier = type(requirement.req.specifier)()
    requirement.hash_options = {}


def override_local_projects(factory: Any, held: Dict[str, holds.Hold]) -> None:
    """Lets an override win over the requirements of a project in a folder, as in `pip install -e .`."""
    plain_make = factory._make_install_req_from_spec

    def make(specifier: str, comes_from: Any, *arguments: Any, **options: Any) -> Any:
        requirement = plain_make(specifier, comes_from, *arguments, **options)
        hold = held.get(notes.canonical(requirement.name or ""))
        link = getattr(comes_from, "link", None)
        if hold and hold.mode == "override" and link and link.is_existing_dir() and comes_from.user_supplied:
            unpin(requirement)
        return requirement

    factory._make_install_req_from_spec = make


def offer_only_held(finder: Any, held: Dict[str, holds.Hold]) -> None:
    """Adds the kept wheels of held versions, and hides what lies between several of them."""
    from pip._vendor.packaging.specifiers import SpecifierSet

    # Among equal versions pip takes a folder's, which is right if the index has overwritten its file.
    finder.find_links.extend(folder for hold in held.values() for folder in hold.kept_folders())
    plain_find = finder.find_all_candidates

    def find_all_candidates(project_name: str) -> List[Any]:
        candidates = plain_find(project_name)
        hold = held.get(notes.canonical(project_name))
        if not hold or len(hold.versions) == 1:
            return candidates
        allowed = [SpecifierSet("==" + version, prereleases=True) for version in hold.versions]
        return [candidate for candidate in candidates if any(str(candidate.version) in one for one in allowed)]

    finder.find_all_candidates = find_all_candidates


def locations(resolver: Any) -> List[str]:
    finder = resolver.factory._finder
    indexes = [] if getattr(finder.search_scope, "no_index", False) else finder.index_urls
    return list(indexes) + list(finder.find_links)


def note_result(resolver: Any, held: Dict[str, holds.Hold], is_for_build: bool) -> None:
    result = resolver._result
    # A name with extras is a candidate beside the plain one, and the Python is one too.
    chosen = {name: candidate for name, candidate in result.mapping.items() if name[0].isalnum() and "[" not in name}
    wanted = []
    requires = {name: [] for name in chosen}  # type: Dict[str, List[str]]
    for key, criterion in result.criteria.items():
        name = key.partition("[")[0]
        for requirement, parent in criterion.information if name in chosen else []:
            if parent is None:
                wanted.append(name)
            elif parent == result.mapping.get(parent.name) and parent.name.partition("[")[0] != name:
                line = requirement.get_candidate_lookup()[1]
                requires[parent.name.partition("[")[0]].append(name + (str(line.specifier) if line else ""))
    distributions = [
        notes.Distribution(name, str(candidate.version), requires[name], locations(resolver), is_local(candidate), cached_from(candidate))
        for name, candidate in chosen.items()
    ]
    notes.write([] if is_for_build else wanted, [holds.as_built(d, held) for d in distributions])


def is_local(candidate: Any) -> bool:
    if candidate.is_installed:
        return bool(candidate.is_editable or getattr(candidate.dist, "direct_url", None))
    link = candidate.source_link
    is_named_by_url = candidate.get_install_requirement().original_link is not None
    return bool(candidate.is_editable or is_named_by_url or link.is_vcs or link.is_existing_dir())


def cached_from(candidate: Any) -> Optional[Dict[str, Any]]:
    """Returns where a wheel in pip's cache was built from. pip clones nothing for a commit that it has built before."""
    with contextlib.suppress(AttributeError):
        requirement = candidate.get_install_requirement()
        if candidate.source_link.is_vcs and requirement.link.is_wheel:
            return requirement.download_info.to_dict()
    return None


def patch_git(module: Any) -> None:
    """Tells the stand-in for git which revision pip was asked for, since pip gives git only its hash, if anything."""
    plain_obtain = module.Git.obtain

    def obtain(git: Any, dest: str, url: Any, *arguments: Any, **options: Any) -> Any:
        with contextlib.suppress(Exception):
            os.environ.update(step_variables(), FAULTLINE_GIT_ASKED=git.get_url_rev_options(url)[1].rev or "HEAD")
        try:
            return plain_obtain(git, dest, url, *arguments, **options)
        finally:
            os.environ.pop("FAULTLINE_GIT_ASKED", None)

    module.Git.obtain = obtain


def note_failed_build(resolver: Any, error: Exception) -> None:
    """Notes the release whose metadata could not be built. pip then has no result, and that release is the news."""
    for frame, _ in traceback.walk_tb(error.__traceback__):
        candidate = frame.f_locals.get("self")
        if type(candidate).__name__ == "LinkCandidate" and candidate._version:
            notes.write([], [notes.Distribution(candidate._name, str(candidate._version), [], locations(resolver), False)])
            return


def patch_install(module: Any) -> None:
    plain_install = module.InstallRequirement.install

    def install(requirement: Any, *arguments: Any, **options: Any) -> Any:
        result = plain_install(requirement, *arguments, **options)
        with contextlib.suppress(Exception):
            after_install(requirement, options)
        return result

    module.InstallRequirement.install = install


def after_install(requirement: Any, options: Dict[str, Any]) -> None:
    wheel = requirement.local_file_path
    name, version = os.path.basename(wheel).split("-")[:2]
    hold = holds.load().get(notes.canonical(name))
    is_from_index = requirement.original_link is None and not (hold and hold.source)
    if wheel.endswith(".whl") and is_from_index and notes.is_nightly(version):
        notes.keep(wheel, name, version)
    if name == "uv":
        from pip._internal.locations import get_scheme

        places = {place: options.get(place) for place in ("home", "root", "prefix")}
        scheme = get_scheme(name, user=options.get("use_user_site", False), **places)
        environments.stand_in_for_new_uv(os.path.join(scheme.scripts, "uv"))
