"""Checks the rules of docs/architecture.md on who includes what: check_layout.py PROJECT"""

import re
import sys
from collections import Counter
from functools import cache
from pathlib import Path

PROJECT = Path(sys.argv[1])
HEADERS = PROJECT / "include/spikelet"
JOBS = {folder.name for folder in (HEADERS / "detail").iterdir()} - {
    "common",
    "lanes",
    "dense",
    "mpi",
    "sundials",
}
RANKS = {"dense": 1, **dict.fromkeys(JOBS, 2), "mpi": 3, "sundials": 3, "interop": 3}
BACK_END = re.compile(r"__CUDA|__HIP|KOKKOS_ENABLE_(CUDA|HIP)|Kokkos::(Cuda|HIP)")


def owner(header):
    """The job or layer of a header. A job's in-kernel calls in dense/ are the job's."""
    first, *rest = Path(header.removeprefix("detail/")).with_suffix("").parts
    return rest[0] if first == "dense" and rest[0] in JOBS else first


def code(path):
    return re.sub(r"//.*", "", path.read_text(encoding="utf-8"))


def includes(path):
    return re.findall(r"#include <spikelet/(.*)>", code(path))


@cache
def has_kokkos(path):
    return path.exists() and (
        "<Kokkos_Core.hpp>" in code(path) or any(has_kokkos(HEADERS / h) for h in includes(path))
    )


def faults():
    for path in HEADERS.rglob("*.hpp"):
        name = path.relative_to(HEADERS).as_posix()
        own = owner(name)
        for header in includes(path):
            other = owner(header)
            rank, other_rank = RANKS.get(own, 0), RANKS.get(other, 0)
            if other_rank > rank or (rank == other_rank == 2 and own != other):
                yield f"{name} includes {header}"
        if re.search(r"Kokkos::|KOKKOS_", code(path)) and not has_kokkos(path):
            yield f"{name} uses Kokkos, but does not include it"
        if BACK_END.search(code(path)) and not name.startswith("detail/lanes/arch/"):
            yield f"{name} names a back end"
    for job in JOBS:
        for path in (PROJECT / "src" / job).rglob("*.[ch]pp"):
            for header in includes(path):
                if owner(header) in JOBS - {job}:
                    yield f"{path} includes {header}"
    for path in (PROJECT / "examples").rglob("*.[ch]pp"):
        if re.search(r"\bdetail(/|::)", code(path)):
            yield f"{path} uses detail"
    for folder, count in Counter(path.parent for path in HEADERS.rglob("*.hpp")).items():
        if count > 12:
            yield f"{folder} has {count} headers: make it two folders"


sys.exit("\n".join(faults()) or 0)
