"""Tries a mutant of the headers around the pool on the test that its entry names.

Only the source that has the test is compiled, and it takes the place of all its program's own.
"""

import argparse
import os
import tempfile
from pathlib import Path

from engine import EngineRow, row_of, run_test
from mutant import EXTRA_TESTS, Mutant, give_up
from workshop import BUILD, build, call, last_command, unit_of


def program_with(test: str, include: Path, folder: Path) -> Path:
    """Builds the test on these headers."""
    name, source = EXTRA_TESTS[test]
    compiler, *flags = unit_of(name, f"tests/{name}")[1]
    link = [word for word in last_command(f"tests/{name}") if f"/{name}.dir/" not in word]
    link[link.index("-o") + 1] = str(folder / name)
    call([compiler, f"-I{include}", *flags, source, *link[1:]])
    return folder / name


class ExtrasTrial:
    heading = "| Mutant | Test | What breaks |\n|---|---|---|"

    def __init__(self, options: argparse.Namespace, mutants: list[Mutant]) -> None:
        self.seconds: int = options.time_limit
        os.environ.setdefault("RC_PARAMS", "seed=1")  # So that a kill repeats.
        tests = sorted({mutant.killed_by for mutant in mutants if mutant.killed_by})
        build(sorted({f"tests/{EXTRA_TESTS[test][0]}" for test in tests}))
        for test in tests:
            if self.run(BUILD / "tests" / EXTRA_TESTS[test][0], test) != "passes":
                give_up(f"with no fault, {test} does not pass within {self.seconds} s")

    def run(self, program: Path, test: str) -> str:
        return run_test(program, test, self.seconds, no_verdict="inconclusive")

    def try_mutant(self, mutant: Mutant) -> EngineRow:
        if not mutant.killed_by:
            return EngineRow(mutant, problems=[] if mutant.standing else ["IT NAMES NO TEST"])
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            mutant.plant(folder / "include")
            program = program_with(mutant.killed_by, folder / "include", folder)
            return row_of(mutant, self.run(program, mutant.killed_by))
