"""Fails unless each description in Doxygen's XML names a check, and each such check exists.

usage: named_checks.py XML_FOLDER CATALOGUE_FOLDER < the lines that define tests
"""

import re
import sys
from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree

Element = ElementTree.Element


def existing_checks(catalog: Path) -> set[str]:
    tests = re.findall(r"^[A-Z_]+\((\w+),\s+(\w+)", sys.stdin.read(), re.M)
    scenarios = {path.stem for path in catalog.glob("*.toml")}
    return scenarios | {f"{suite}.{name}" for suite, name in tests}


def text_of(element: Element) -> str:
    return "".join(element.itertext()).strip()


def problems_of(item: Element, known: set[str]) -> Iterator[str]:
    parts = item.findall("briefdescription") + item.findall("detaileddescription")
    checks = [text_of(name) for part in parts for name in part.iterfind(".//xrefdescription/para")]
    yield from (f"there is no check {check}" for check in checks if check not in known)
    promises = item.get("kind") in ("class", "struct", "function") and any(map(text_of, parts))
    if promises and not checks:
        yield "this description names no @check"


def problems(folder: Path, known: set[str]) -> Iterator[str]:
    for path in folder.glob("*.xml"):
        tree = ElementTree.parse(path)
        for item in [*tree.iter("compounddef"), *tree.iter("memberdef")]:
            place = item.find("location")
            if place is None or item.get("prot") == "private":
                continue
            name = item.findtext("name") or item.findtext("compoundname")
            for problem in problems_of(item, known):
                yield f"{place.get('file')}: {name}: {problem}"


if __name__ == "__main__":
    xml, catalog = map(Path, sys.argv[1:])
    sys.exit("\n".join(sorted(set(problems(xml, existing_checks(catalog))))) or None)
