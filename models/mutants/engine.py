"""Tries a mutant of the engine on the test of checker_tests that its entry names.

Each source is compiled by itself, so that none is inlined into another, and kept. A mutant then
needs only the sources that have or include its fault compiled again.
"""

import argparse
import functools
import re
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

from mutant import ENGINE, ENGINE_SOURCES, Mutant, give_up
from workshop import BUILD, build, call, digest, last_command, unit_of

TESTS = "tests/checker_tests"


@functools.cache
def files_behind(source: Path) -> frozenset[Path]:
    """The source, and each of the engine's headers that it includes, however indirectly."""
    names = re.findall(r'#include ["<](.*?)[">]', ENGINE_SOURCES[source])
    paths = {folder / name for name in names for folder in (ENGINE.parent, ENGINE / "include")}
    return frozenset({source}.union(*map(files_behind, paths & ENGINE_SOURCES.keys())))


class EngineWorkshop:
    def __init__(self, jobs: int) -> None:
        build([TESTS])
        self.compiler = [*unit_of("checked_engine", TESTS)[1], "-O1", "-U_FORTIFY_SOURCE"]
        self.linker = [word for word in last_command(TESTS) if "/checked_engine.dir/" not in word]
        self.folder = BUILD / "engine-mutants"
        self.folder.mkdir(exist_ok=True)

        common = sorted(set(re.findall(r"#include <(\w+)>", "".join(ENGINE_SOURCES.values()))))
        self.header = self.folder / f"{digest(*self.compiler, *common)}.hpp"
        compiled = self.header.with_suffix(".hpp.gch")
        if not compiled.exists():
            self.header.write_text("".join(f"#include <{name}>\n" for name in common))
            call([*self.compiler, "-x", "c++-header", self.header, "-o", compiled])

        sources = [path for path in ENGINE_SOURCES if path.suffix == ".cpp"]
        with ThreadPoolExecutor(jobs) as pool:
            self.objects = dict(zip(sources, pool.map(self.sound_object, sources)))
        for stale in set(self.folder.glob("*.*")) - {self.header, compiled, *self.objects.values()}:
            stale.unlink()
        self.sound = self.link(list(self.objects.values()), self.folder / "sound")

    def sound_object(self, source: Path) -> Path:
        texts = [ENGINE_SOURCES[path] for path in sorted(files_behind(source))]
        output = self.folder / f"{source.stem}-{digest(*self.compiler, *texts)}.o"
        return output if output.exists() else self.compile(source, ENGINE, output)

    def compile(self, source: Path, engine: Path, output: Path, *more: str) -> Path:
        """Compiles the counterpart of `source` in `engine`, which is the engine or a copy of it."""
        compiler, *flags = self.compiler
        flags = [f"-I{engine.parent}", f"-I{engine}/include", *flags, "-include", str(self.header)]
        call([compiler, *flags, *more, "-c", engine / source.relative_to(ENGINE), "-o", output])
        return output

    def link(self, objects: list[Path], program: Path) -> Path:
        compiler, *words = self.linker
        words[words.index("-o") + 1] = str(program)
        call([compiler, "-Wl,--strip-debug", *objects, *words])
        return program

    def tests_with(self, mutant: Mutant, folder: Path) -> Path:
        mutant.plant(folder / "engine")
        faulty = mutant.locate().file
        # A test that calls a header's function gets the faulty one only if some object has it.
        more = ["-fno-inline"] if faulty.suffix == ".hpp" else []
        objects = [
            self.compile(source, folder / "engine", folder / sound.name, *more)
            if faulty in files_behind(source) else sound
            for source, sound in self.objects.items()
        ]
        return self.link(objects, folder / "checker_tests")


def run_test(program: Path, test: str, seconds: int, no_verdict: str | None = None) -> str:
    """How the test ends: "passes", "an expectation", "an invariant", or else "" for no verdict.

    A failure that prints `no_verdict` is none either."""
    command = [str(program), f"--gtest_filter={test}:{test}/*", "--gtest_fail_fast"]
    try:
        done = subprocess.run(command, capture_output=True, errors="replace", timeout=seconds)
    except subprocess.TimeoutExpired:
        return ""
    if done.returncode == 0:
        return "passes" if "[       OK ]" in done.stdout else ""
    if no_verdict and no_verdict in done.stdout:
        return ""
    if "broken invariant" in done.stderr:
        return "an invariant"
    return "an expectation" if "[  FAILED  ]" in done.stdout else ""


@dataclass
class EngineRow:
    mutant: Mutant
    broken: str = ""
    problems: list[str] = field(default_factory=list)

    def __str__(self) -> str:
        cells = [f"`{self.mutant.name}`", self.mutant.killed_by or self.mutant.standing]
        return f"| {' | '.join([*cells, self.broken])} | {'; '.join(self.problems)}".rstrip()


def row_of(mutant: Mutant, end: str) -> EngineRow:
    if end in ("passes", ""):
        return EngineRow(mutant, problems=["SURVIVED" if end else "A CRASH OR A LIMIT"])
    return EngineRow(mutant, end)


class EngineTrial:
    heading = "| Mutant | Test | What breaks |\n|---|---|---|"

    def __init__(self, options: argparse.Namespace) -> None:
        self.seconds: int = options.time_limit
        self.workshop = EngineWorkshop(options.jobs)

    @functools.cache
    def require_sound(self, test: str) -> None:
        if run_test(self.workshop.sound, test, self.seconds) != "passes":
            give_up(f"with no fault, {test} does not pass within {self.seconds} s")

    def try_mutant(self, mutant: Mutant) -> EngineRow:
        if not mutant.killed_by:
            return EngineRow(mutant, problems=[] if mutant.standing else ["IT NAMES NO TEST"])
        self.require_sound(mutant.killed_by)
        with tempfile.TemporaryDirectory() as folder:
            program = self.workshop.tests_with(mutant, Path(folder))
            end = run_test(program, mutant.killed_by, self.seconds)
        return row_of(mutant, end)
