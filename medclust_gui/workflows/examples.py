"""Learns a scheme from reviewed cases, and lays it over the next."""

from collections.abc import Sequence
from dataclasses import fields
from functools import lru_cache
from hashlib import sha256
from itertools import islice
from os import PathLike
from pathlib import Path

from medclust_gui.jobs.errors import FileError, UserError
from medclust_gui.review.project import glance_at, load_project
from medclust_gui.review.state import State
from medclust_gui.review.teaching.prototypes import learn_prototypes
from medclust_gui.review.teaching.scheme import MAX_EXAMPLES, Example, Scheme, joined, read_scheme, write_scheme
from medclust_gui.workflows.kinds import KINDS, PROJECT_SUFFIX, SCHEME_SUFFIX, is_project
from medclust_gui.workflows.registry import kind_named
from medclust_gui.workflows.study import Study

Like = str | PathLike[str] | Scheme | Study


class NothingTaughtError(UserError):
    """A case has no name that the reviewer gave or confirmed."""


def like(study: Study, *examples: Like) -> Study:
    """The study with the settings of these examples, and with their names as suggestions once it is analysed.

    Each example is a reviewed study, a scheme, or the path of a project, of a scheme or of a folder of either.
    """
    if not examples:
        return study
    scheme = scheme_of(study.kind.name, examples)
    known = {member.name for member in fields(study.state.settings)}
    settings = study.kind.teacher().settings_to_take(study.source, scheme)
    return study.with_settings(**{name: settings[name] for name in settings if name in known}).taught(scheme)


def with_standing(study: Study, scheme: Scheme) -> Study:
    """As `like`, for the examples that the window keeps, which nobody chose for this very case.

    So a case that is named, signed or of other columns stays as it is, and settings chosen for it stay too.
    """
    state = study.state
    if state.unaided or state.signature or state.groups:
        return study
    try:
        usual = study.at(State(study.kind.usual_settings(study.origin), study.kind.edits_type()))
        is_as_given = state.settings == (like(usual, state.scheme) if state.scheme else usual).state.settings
        scheme = joined([state.scheme, scheme]) if state.scheme else scheme
        wanted = like(usual, scheme).state.settings
    except UserError:
        return study
    return (study.with_settings(**vars(wanted)) if is_as_given else study).taught(scheme)


def scheme_of(kind: str, examples: Sequence[Like]) -> Scheme:
    """Later examples count as newer."""
    schemes = []
    for example in examples:
        if isinstance(example, Scheme | Study):
            scheme = learn(example) if isinstance(example, Study) else example
            if scheme.kind != kind:
                raise UserError(f"This is no example. {_other_kind(scheme.kind)}")
            schemes.append(scheme)
        else:
            path = Path(example)
            schemes += _schemes_in(path, kind) if path.is_dir() else [_scheme_at(path, kind)]
    return joined(schemes)


def learn(study: Study) -> Scheme:
    """Only what the reviewer confirmed or labelled is taught."""
    if study.state.run is None:
        raise NothingTaughtError("It has not been clustered, so it has no names to teach.")
    study = study.showing_stale()
    teacher, run = study.kind.teacher(), study.run
    named = teacher.named(study)
    items = teacher.describe(run.prepared)
    found = learn_prototypes(items, run.clustering.labels, named.codes, named.names, named.carved, teacher.least_items)
    regions = teacher.learn_regions(study)
    if not (regions or any(each.name for each in found.members)):
        least = f" of {teacher.least_items} or more" if teacher.least_items > 1 else ""
        raise NothingTaughtError(f"It has no confirmed name to teach. Name or confirm a cluster{least} first.")
    example = Example(example_key(study), found, teacher.learn_moments(study, named), regions)
    return Scheme(study.kind.name, teacher.settings_to_teach(study), teacher.slots(study), (example,))


def example_key(study: Study) -> str:
    return sha256(f"example {study.origin.sha256}".encode()).hexdigest()[:12]


def save_scheme(path: str | PathLike[str], *examples: Like, kind: str = "") -> None:
    """Write what these examples teach as one small file. `kind` is needed where the first is a folder."""
    path = Path(path)
    if path.suffix.lower() != SCHEME_SUFFIX:
        raise FileError(path, f"a scheme's name must end in {SCHEME_SUFFIX}.")
    if not examples:
        raise UserError("A scheme needs an example.")
    write_scheme(path, scheme_of(kind or kind_of(examples[0]), examples))


def kind_of(example: Like) -> str:
    if isinstance(example, Scheme | Study):
        return example.kind if isinstance(example, Scheme) else example.kind.name
    path = Path(example)
    if path.is_dir():
        raise FileError(path, f"may hold several kinds of data. Say which is meant: {', '.join(KINDS)}.")
    return glance_at(path).kind if is_project(path) else read_scheme(path).kind


def _scheme_at(path: Path, kind: str) -> Scheme:
    if not path.exists():
        raise FileError(path, "no such file or folder.")
    if path.suffix.lower() not in (PROJECT_SUFFIX, SCHEME_SUFFIX):
        raise FileError(path, f"is no example. Give a reviewed {PROJECT_SUFFIX} project, or a {SCHEME_SUFFIX} file.")
    found = _read(path.absolute(), path.stat().st_mtime_ns, kind)
    if isinstance(found, str):
        raise FileError(path, f"is no example. {found}")
    return found


def _schemes_in(folder: Path, kind: str) -> list[Scheme]:
    """The newest that teach anything, oldest first. Unreviewed results and other kinds of data are passed over."""
    paths = [path for path in folder.rglob("*") if path.suffix.lower() in (PROJECT_SUFFIX, SCHEME_SUFFIX)]
    shown = [path for path in paths if not any(part.startswith(".") for part in path.relative_to(folder).parts)]
    newest = sorted(((path.stat().st_mtime_ns, path.absolute()) for path in shown), reverse=True)
    found = (_read(path, written, kind) for written, path in newest)
    schemes = list(islice((each for each in found if isinstance(each, Scheme)), MAX_EXAMPLES))
    if not schemes:
        raise FileError(folder, f"holds no example: no project with a confirmed name ({KINDS[kind].title}).")
    return schemes[::-1]


@lru_cache(maxsize=1024)  # a batch asks again for each case
def _read(path: Path, written: int, kind: str) -> Scheme | str:
    """What the file teaches, or why it teaches nothing."""
    if not is_project(path):
        scheme = read_scheme(path)
        return scheme if scheme.kind == kind else _other_kind(scheme.kind)
    if (found := glance_at(path).kind) != kind:
        return _other_kind(found)
    project = load_project(path, kind_named)
    try:
        return learn(Study(kind_named(kind), None, project.origin, project.state))
    except NothingTaughtError as error:
        return str(error)


def _other_kind(kind: str) -> str:
    return f"It is of another kind of data ({KINDS[kind].title if kind in KINDS else kind})."
