"""Runs checks on a program, and says whether one tells a mutant from the sound pool."""

import functools
import json
import subprocess
import tempfile
import tomllib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from mutant import CATALOG, give_up

CONFORM = "conform --searched 20 --runs 60 --variant jdk-hardened --variant tomcat-hardened".split()
# What `--reductions` switches off: those that work only with no bound, and the harness's own.
PLAIN = "--no-symmetry --no-diamonds --no-statistics --no-transactions --no-sets".split()


@dataclass(frozen=True)
class Check:
    scenario: str
    variant: str
    without: str = ""

    def arguments(self) -> list[str]:
        words = [f"{CATALOG / self.scenario}.toml", "--variant", self.variant, "--jobs", "1"]
        return words + ["--without", self.without] if self.without else words


@dataclass
class Difference:
    """Between what a mutant violates in one check and what the sound pool does."""

    check: Check
    gained: list[str]
    lost: list[str]  # An upstream defect that a complete search of the mutant does not find.
    complete: bool

    @property
    def properties(self) -> list[str]:
        return self.gained + self.lost


def pool_check(program: Path, arguments: Sequence[str]) -> tuple[int, list[dict[str, Any]]]:
    """The exit status of `pool-check check`, and its results."""
    with tempfile.TemporaryDirectory() as folder:
        report = Path(folder, "report.json")
        command = [str(program), "check", *arguments, "--out", folder, "--json", str(report)]
        done = subprocess.run(command, text=True, capture_output=True)
        if not report.exists():
            give_up(f"{program} wrote no report:\n{done.stdout}{done.stderr}")
        return done.returncode, json.loads(report.read_text())["results"]


def conform(program: Path, seconds: int) -> int:
    """The exit status of `pool-prove conform`: 1 if the code takes a step that the proofs lack."""
    command = [str(program), *CONFORM, "--time-limit", str(seconds)]
    return subprocess.run(command, cwd=program.parent, capture_output=True).returncode


def hardened_catalog() -> Iterator[Check]:
    for variant in ("jdk-hardened", "tomcat-hardened"):
        for path in sorted(CATALOG.glob("*.toml")):
            file = tomllib.loads(path.read_text())
            supported = variant == "jdk-hardened" or file["pool"].get("queue") != 0
            if supported and variant in file.get("variants", [variant]):
                yield Check(path.stem, variant)


class Judge:
    """Only a reported violation counts, never a crash or a limit."""

    def __init__(self, sound_program: Path, seconds: int) -> None:
        self.sound_program = sound_program
        self.limit = ["--time-limit", str(seconds)]

    @functools.cache
    def sound_violations(self, check: Check) -> Any:
        """From the same build with no fault, so that nothing but the fault can cause a kill."""
        status, results = pool_check(self.sound_program, check.arguments())
        if status != 0:
            give_up(f"with no fault, {check.scenario} on {check.variant} exits with {status}")
        return results[0]["violated"]

    def compare(self, program: Path, check: Check, *options: str) -> Difference:
        result = pool_check(program, [*check.arguments(), *self.limit, *options])[1][0]
        found, complete = result["violated"], result["complete"]
        sound = self.sound_violations(check)
        gained = [name for name in found if name not in sound]
        lost = [name for name in sound if name not in found and complete]
        return Difference(check, gained, lost, complete)

    @staticmethod
    def reductions_agree(program: Path, check: Check, seconds: int) -> bool | None:
        """With no bound. None if either search does not end in time."""
        found = []
        for options in (list[str](), PLAIN):
            limits = ["--bound", "none", "--time-limit", str(seconds)]
            result = pool_check(program, [*check.arguments(), *limits, *options])[1][0]
            if not result["complete"]:
                return None
            found.append(set(result["violated"]))
        return found[0] == found[1]

    def seek(self, program: Path, check: Check, wanted: str) -> Difference:
        """The first violation is usually the one wanted, and a faulty pool may never settle."""
        first = self.compare(program, check, "--stop-at-first")
        return first if first.complete or wanted in first.gained else self.compare(program, check)
