"""The faults under faults/, and how one is planted in a copy of the pool or of the engine."""

import re
import shutil
import sys
import tomllib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NoReturn

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
INCLUDE = ROOT / "core/include"
CATALOG = ROOT / "models/catalog"
HEADERS = {path: path.read_text() for path in sorted(INCLUDE.rglob("*.hpp"))}
ENGINE = ROOT / "models/engine"
ENGINE_SOURCES = {
    path: path.read_text()
    for path in sorted(ENGINE.rglob("*.?pp"))
    if not path.is_relative_to(ENGINE / "tests")
}
SOURCES = HEADERS | ENGINE_SOURCES
FOLDERS = {
    "pool": HERE / "faults",
    "extras": HERE / "faults/extras",
    "engine": HERE / "faults/engine",
}
TEST = re.compile(r"^(?:TEST|RC_GTEST_PROP)\((\w+),\s+(\w+)", re.M)
# The tests that may kill a mutant of the extras, each with its program and its source.
EXTRA_TESTS = {
    f"{suite}.{name}": (program, path)
    for program, pattern in {
        "testkit_test": "models/frontends/testkit/tests/checked_*.cpp",
        "extras_deep": "core/tests/extras/*.cpp",
        "properties_deep": "stress/properties/extras/*.cpp",
    }.items()
    for path in ROOT.glob(pattern)
    for suite, name in TEST.findall(path.read_text())
}


def give_up(reason: object) -> NoReturn:
    print(f"{sys.argv[0]}: {reason}", file=sys.stderr)
    sys.exit(2)


@dataclass(frozen=True)
class Place:
    """A stretch of one file. If it is a function of the executor, it has a signature."""

    file: Path
    start: int
    end: int
    signature: str | None = None


def places_named(name: str) -> Iterator[Place]:
    """The definitions of the executor's function of that name, and the headers of that name."""
    definition = re.compile(rf"^(\w.* Executor<R>::{name}\([^{{]*) {{\n(?s:.*?)^}}$", re.MULTILINE)
    for header, text in HEADERS.items():
        if header.stem == name:
            yield Place(header, 0, len(text))
        for found in definition.finditer(text):
            yield Place(header, found.start(), found.end(), found[1])


def engine_files_named(name: str) -> Iterator[Place]:
    return (Place(path, 0, len(text)) for path, text in ENGINE_SOURCES.items() if path.stem == name)


@dataclass(frozen=True)
class Mutant:
    """One table of a file under faults/. docs/mutants.md describes the keys."""

    subject: str  # A key of FOLDERS.
    scope: str
    fault: str
    old: str
    new: str = ""
    killed_by: str = ""
    without: str = ""
    equivalent: str = ""
    survives: str = ""
    conformance: bool = False

    @property
    def name(self) -> str:
        return f"{self.scope}.{self.fault}"

    @property
    def aliases(self) -> set[str]:
        return {self.name, self.scope, self.subject}

    @property
    def standing(self) -> str:
        """What its entry says in place of a kill, or nothing."""
        return "equivalent" if self.equivalent else "survivor" if self.survives else ""

    def locate(self) -> Place:
        """Where it applies, which must be exactly one place."""
        places = engine_files_named if self.subject == "engine" else places_named
        hits = [
            place
            for place in places(self.scope)
            for _ in range(SOURCES[place.file].count(self.old, place.start, place.end))
        ]
        if len(hits) != 1:
            raise LookupError(f"{self.name}: `{self.old}` is in {self.scope} {len(hits)} times")
        return hits[0]

    def plant(self, folder: Path) -> None:
        """Copies core/include or models/engine to the folder, with this fault in it."""
        place = self.locate()
        text = SOURCES[place.file]
        original = ENGINE if self.subject == "engine" else INCLUDE
        shutil.copytree(original, folder, dirs_exist_ok=True)
        faulty = text[:place.start] + text[place.start:].replace(self.old, self.new, 1)
        (folder / place.file.relative_to(original)).write_text(faulty)


def load(names: Sequence[str] = ()) -> list[Mutant]:
    """All the mutants, or those that have one of these names, scopes or subjects."""
    mutants = [
        Mutant(subject, scope, fault, **keys)
        for subject, folder in FOLDERS.items()
        for path in sorted(folder.glob("*.toml"))
        for scope, faults in tomllib.loads(path.read_text()).items()
        for fault, keys in faults.items()
    ]
    for name in names:
        if not any(name in mutant.aliases for mutant in mutants):
            give_up(f"there is no mutant '{name}' in {HERE / 'faults'}")
    return [mutant for mutant in mutants if not names or mutant.aliases & set(names)]


def summary(mutants: Sequence[Mutant]) -> str:
    """What one subject's entries say. `run` prints it, and `verify` looks for it in the docs."""
    killers = [mutant.killed_by.split()[-1] for mutant in mutants if mutant.killed_by]
    spared = [mutant for mutant in mutants if mutant.standing]
    unkilled = {
        "Survivors": sum(bool(mutant.survives) for mutant in spared),
        "Equivalent": sum(bool(mutant.equivalent) for mutant in spared),
    }
    if mutants[0].subject != "pool":
        planted = f"Planted in the {mutants[0].subject}"
        rows = {planted: len(mutants), "Killed by a test": len(killers), **unkilled}
    else:
        rows = {
            "Planted": len(mutants),
            "Killed by a scenario": len(killers),
            "Of those, by its `assert` steps": killers.count("assertion"),
            **unkilled,
            "Of those two kinds, caught by conformance": sum(each.conformance for each in spared),
        }
    lines = [f"| {label} | {count} |" for label, count in rows.items()]
    return "\n".join(["| Mutants | Count |", "|---|---:|", *lines])
