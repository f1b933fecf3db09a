"""The faults in faults/*.toml, and how one is planted in a copy of the pool's headers."""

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


def give_up(reason: object) -> NoReturn:
    print(f"{sys.argv[0]}: {reason}", file=sys.stderr)
    sys.exit(2)


@dataclass(frozen=True)
class Place:
    """A stretch of one header. If it is a function of the executor, it has a signature."""

    header: Path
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


@dataclass(frozen=True)
class Mutant:
    """One table of faults/*.toml. docs/mutants.md describes the keys."""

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
    def standing(self) -> str:
        """What its entry says in place of a kill, or nothing."""
        return "equivalent" if self.equivalent else "survivor" if self.survives else ""

    def locate(self) -> Place:
        """Where it applies, which must be exactly one place."""
        hits = [
            place
            for place in places_named(self.scope)
            for _ in range(HEADERS[place.header].count(self.old, place.start, place.end))
        ]
        if len(hits) != 1:
            raise LookupError(f"{self.name}: `{self.old}` is in {self.scope} {len(hits)} times")
        return hits[0]

    def plant(self, folder: Path) -> None:
        """Copies core/include to the folder, with this fault in it."""
        place = self.locate()
        text = HEADERS[place.header]
        shutil.copytree(INCLUDE, folder, dirs_exist_ok=True)
        faulty = text[:place.start] + text[place.start:].replace(self.old, self.new, 1)
        (folder / place.header.relative_to(INCLUDE)).write_text(faulty)


def load(names: Sequence[str] = ()) -> list[Mutant]:
    """All the mutants, or those that have one of these names or scopes."""
    mutants = [
        Mutant(scope, fault, **keys)
        for path in sorted(HERE.glob("faults/*.toml"))
        for scope, faults in tomllib.loads(path.read_text()).items()
        for fault, keys in faults.items()
    ]
    for name in names:
        if not any(name in (mutant.name, mutant.scope) for mutant in mutants):
            give_up(f"there is no mutant '{name}' in {HERE / 'faults'}")
    return [mutant for mutant in mutants if not names or {mutant.name, mutant.scope} & set(names)]


def summary(mutants: Sequence[Mutant]) -> str:
    """What the entries say, as a table. `run` prints it, and `verify` looks for it in the docs."""
    killers = [mutant.killed_by.split()[-1] for mutant in mutants if mutant.killed_by]
    spared = [mutant for mutant in mutants if mutant.standing]
    rows = {
        "Planted": len(mutants),
        "Killed by a scenario": len(killers),
        "Of those, by its `assert` steps": killers.count("assertion"),
        "Survivors": sum(bool(mutant.survives) for mutant in spared),
        "Equivalent": sum(bool(mutant.equivalent) for mutant in spared),
        "Of those two kinds, caught by conformance": sum(mutant.conformance for mutant in spared),
    }
    lines = [f"| {label} | {count} |" for label, count in rows.items()]
    return "\n".join(["| Mutants | Count |", "|---|---:|", *lines])
