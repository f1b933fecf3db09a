"""Runs checks on a program, and says whether one tells a mutant from the sound pool."""

import functools
import json
import subprocess
import tempfile
import tomllib
from dataclasses import dataclass, field
from pathlib import Path

from mutant import CATALOG, give_up


@dataclass(frozen=True)
class Check:
    scenario: str
    variant: str
    without: str = ""

    def arguments(self):
        words = [CATALOG / f"{self.scenario}.toml", "--variant", self.variant]
        return words + ["--without", self.without] if self.without else words


@dataclass
class Kill:
    check: Check
    gained: list = field(default_factory=list)  # Violated by the mutant alone.
    lost: list = field(default_factory=list)  # Violated upstream, but no longer by the mutant.

    @property
    def properties(self):
        return self.gained + self.lost


def named_check(mutant):
    """The check that its entry names, and the property."""
    scenario, variant, wanted = mutant.killed_by.split()
    return Check(scenario, variant, mutant.without), wanted


def search(program, arguments):
    """The exit status of `pool-check check`, and its results."""
    with tempfile.TemporaryDirectory() as folder:
        report = Path(folder, "report.json")
        command = [program, "check", *arguments, "--jobs", "1", "--out", folder, "--json", report]
        done = subprocess.run(command, text=True, capture_output=True)
        if not report.exists():
            give_up(f"{program} wrote no report:\n{done.stdout}{done.stderr}")
        return done.returncode, json.loads(report.read_text())["results"]


def whole_catalog():
    """Every scenario on the hardened variants that it supports, and on their faithful twins."""
    for variant in ("jdk-hardened", "tomcat-hardened", "jdk", "tomcat"):
        for path in sorted(CATALOG.glob("*.toml")):
            file = tomllib.loads(path.read_text())
            supported = variant.startswith("jdk") or file["pool"].get("queue") != 0
            if supported and variant in file.get("variants", [variant]):
                yield Check(path.stem, variant)


class Judge:
    """Only a reported violation counts, never a crash or a limit."""

    def __init__(self, sound_program, seconds):
        self.sound_program = sound_program
        self.limit = ["--time-limit", str(seconds)]

    @functools.cache
    def sound_violations(self, check):
        """From the same build with no fault, so that nothing but the fault can cause a kill."""
        status, results = search(self.sound_program, check.arguments())
        if status != 0:
            give_up(f"with no fault, {check.scenario} on {check.variant} exits with {status}")
        return results[0]["violated"]

    def compare(self, program, check, *options):
        result = search(program, [*check.arguments(), *self.limit, *options])[1][0]
        found = result["violated"]
        if result["complete"] and not found and check.variant.endswith("hardened"):
            return Kill(check), result
        sound = self.sound_violations(check)
        gained = [name for name in found if name not in sound]
        lost = [name for name in sound if name not in found and result["complete"]]
        return Kill(check, gained, lost), result

    def run(self, program, check, wanted=None):
        """A kill or None, and whether the search came to an answer."""
        kill, result = self.compare(program, check, "--stop-at-first")
        enough = wanted in kill.properties if wanted else kill.properties
        if not enough and result["violated"] and not result["complete"]:
            kill, result = self.compare(program, check)
        return kill if kill.properties else None, result["complete"]
