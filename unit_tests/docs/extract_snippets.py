"""Turns the cpp blocks of Markdown pages into one program: extract_snippets.py OUT PAGE..."""

import json
import re
import sys
from pathlib import Path

HEAD = """
#include <spikelet/banded.hpp>
#include <spikelet/block_jacobi.hpp>
#include <spikelet/dense/lu.hpp>
#include <spikelet/eigen.hpp>
#include <spikelet/matrix_market.hpp>
#include <spikelet/sparse_lu.hpp>
#include <spikelet/spmv.hpp>
#include <spikelet/tridiagonal.hpp>
#ifdef SPIKELET_HAS_KOKKOS_KERNELS
#include <KokkosSparse_IOUtils.hpp>
#include <KokkosSparse_gmres.hpp>
#include <spikelet/interop/kokkos_kernels.hpp>
#endif
#ifdef SPIKELET_HAS_MPI
#include <spikelet/interop/mpi_tridiagonal.hpp>
#endif
#ifdef SPIKELET_HAS_SUNDIALS
#include <nvector/nvector_serial.h>
#include <spikelet/interop/sundials.hpp>
#include <sundials/sundials_context.hpp>
#endif
#include <iostream>
#include <sstream>
#include <vector>
"""

MAIN = """
int main(int argc, char** argv) {
#ifdef SPIKELET_HAS_MPI
  MPI_Init(&argc, &argv);
#endif
  {
    const Kokkos::ScopeGuard kokkos(argc, argv);
    CALLS
  }
#ifdef SPIKELET_HAS_MPI
  MPI_Finalize();
#endif
}
"""

NEEDS = {
    "KokkosSparse::": "SPIKELET_HAS_KOKKOS_KERNELS",
    "MPI_": "SPIKELET_HAS_MPI",
    "Sundials": "SPIKELET_HAS_SUNDIALS",
}


def snippets(page):
    text = page.read_text(encoding="utf-8")
    for block in re.finditer(r"^ *```cpp\n(.*?)^ *```", text, re.DOTALL | re.MULTILINE):
        code = block[1]
        needs = [f"defined({macro})" for word, macro in NEEDS.items() if word in code]
        line = text.count("\n", 0, block.start(1)) + 1
        yield f"#if {' && '.join(needs) or 1}\n#line {line} {json.dumps(str(page))}\n{code}#endif\n"


def main(out, *pages):
    bodies = [body for page in pages for body in snippets(Path(page))]
    functions = "".join(
        f"void snippet_{number}() {{\nKokkos::DefaultExecutionSpace exec;\n{{\n{body}}}\n}}\n"
        for number, body in enumerate(bodies)
    )
    calls = " ".join(f"snippet_{number}();" for number in range(len(bodies)))
    Path(out).write_text(HEAD + functions + MAIN.replace("CALLS", calls), encoding="utf-8")


if __name__ == "__main__":
    main(*sys.argv[1:])
