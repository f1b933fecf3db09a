"""Builds this project's programs around a changed copy of the pool, as cheaply as it can.

Only the harness includes the pool, so only that is compiled again, without optimisation and on a
precompiled header. Its objects go ahead of the built libraries on the program's own link line.
"""

import contextlib
import hashlib
import os
import re
import shlex
import shutil
import subprocess
from collections.abc import Iterator, Sequence
from pathlib import Path

from mutant import HEADERS, INCLUDE, ROOT, Mutant, give_up

BUILD = Path(os.environ.get("POOLPROOF_BUILD", ROOT / "build")).resolve()

# Unoptimised, each of the executor's functions is a weak symbol that is never inlined. So a fault
# in one of them needs only that function compiled, and linked ahead of the sound harness.
ONE_FUNCTION = """#include "pool/harness/pool_runtime.hpp"
namespace poolproof::detail {{
using R = harness::PoolRuntime;
extern template class Executor<R>;
template {signature};
}}
"""


def call(command: Sequence[str | Path]) -> str:
    done = subprocess.run(command, cwd=BUILD, text=True, capture_output=True)
    if done.returncode != 0:
        give_up(f"this failed: {shlex.join(map(str, command))}\n{done.stdout}{done.stderr}")
    return done.stdout


def digest(*texts: str) -> str:
    return hashlib.sha256("\0".join(texts).encode()).hexdigest()[:16]


def last_command(target: str) -> list[str]:
    """The words of the command with which Ninja makes the target."""
    line = call(["ninja", "-t", "commands", "-s", target])
    return [word for word in shlex.split(line) if word not in (":", "&&")]


def build(targets: Sequence[str]) -> None:
    if not (BUILD / "build.ninja").exists():
        give_up(f"{BUILD} is not a Ninja build folder: run ci/build, or set POOLPROOF_BUILD")
    call(["ninja", *targets])


def unit_of(library: str, program: str) -> tuple[Path, list[str]]:
    """The library's unity source, and a command that compiles it with no optimisation."""
    commands = call(["ninja", "-t", "commands", library])
    line = re.findall(rf".* -c \S*/{library}\.dir/Unity/.*", commands)[0]
    words = shlex.split(line.replace(" -isystem ", " -isystem"))
    flags = filter(re.compile(r"-(D|I|isystem|std=)").match, words)
    return Path(words[-1]), [last_command(program)[0], "-w", *flags]


class Workshop:
    def __init__(self, name: str, targets: Sequence[str]) -> None:
        build(targets)
        self.unit, self.compiler = unit_of("poolproof_harness", "bin/pool-check")

        # What was built is kept for as long as no source of the harness changes.
        sources = call([*self.compiler, "-MM", "-MT", "", self.unit])
        paths = [Path(word) for word in shlex.split(sources) if word.startswith("/")]
        self.folder = BUILD / name / digest(*self.compiler, *map(Path.read_text, paths))
        if not self.folder.exists():
            shutil.rmtree(self.folder.parent, ignore_errors=True)
            (self.folder / "sound").mkdir(parents=True)
            (self.folder / "share").symlink_to(BUILD / "share")  # Programs look in ../share.
        self.header = self.folder / "standard.hpp"
        self.precompile()

    def sound(self) -> Path:
        """The harness with no fault."""
        return self.compile(self.unit, INCLUDE, self.folder / "sound/harness.o")

    def precompile(self) -> None:
        """Everything that the pool includes from the standard library, and the checker's face."""
        names = set(re.findall(r"#include <(\w+)>", "".join(HEADERS.values())))
        names |= {"fmt/core.h", "poolproof/checker/runtime.hpp", "poolproof/checker/model.hpp"}
        compiled = self.header.with_suffix(".hpp.gch")
        if compiled.exists():
            return
        self.header.write_text("".join(f"#include <{name}>\n" for name in sorted(names)))
        call([*self.compiler, "-x", "c++-header", self.header, "-o", compiled])

    def compile(self, source: Path, include: Path, output: Path) -> Path:
        if not output.exists():
            compiler, *flags = self.compiler
            flags = [f"-I{include}", *flags, "-include", str(self.header)]
            call([compiler, *flags, "-c", source, "-o", output])
        return output

    def objects_with(self, mutant: Mutant) -> list[Path]:
        """A harness with this mutant's fault, as objects in the order in which to link them."""
        folder = self.folder / f"{mutant.name}-{digest(mutant.old, mutant.new)}"
        mutant.plant(folder)
        signature = mutant.locate().signature
        if signature is None:
            return [self.compile(self.unit, folder, folder / "harness.o")]
        source = folder / "function.cpp"
        source.write_text(ONE_FUNCTION.format(signature=signature))
        return [self.compile(source, folder, folder / "function.o"), self.sound()]

    def link(self, target: str, objects: Sequence[Path]) -> Path:
        """The program that is built as `target`, but on these objects. It lies beside the first."""
        compiler, *words = last_command(target)
        program = objects[0].with_name(Path(target).name)
        words[words.index("-o") + 1] = str(program)
        call([compiler, *objects, *words])
        return program

    @contextlib.contextmanager
    def linked(self, target: str, objects: Sequence[Path]) -> Iterator[Path]:
        """The same, for a while: a program for each mutant would fill gigabytes."""
        program = self.link(target, objects)
        yield program
        program.unlink()
