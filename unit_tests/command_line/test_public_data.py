"""Each job on the public matrices that suit it. spikelet_perf checks each residual itself."""

import json
import os
from pathlib import Path

from harness import CommandLineCase

DATA = Path(os.environ["SPIKELET_DATA_DIR"]).resolve()
SINGULAR = {"zenios", "plsk1919"}
NOT_A_SYSTEM = {"lp_afiro", "lp_e226", "jagmesh7", "rajat01"}  # rectangular, or only a pattern
REGULAR_BLOCKS = "1138_bus ani4 bcsstk03 bcsstk09 bcsstk13 mhd1280b orsirr_1 rdb1250l young1c"


class PublicData(CommandLineCase):
    def setUp(self):
        if not DATA.is_dir():
            self.skipTest(f"public test data not found: {DATA}")
        super().setUp()

    def assert_solved(self, *arguments, bound=None):
        with self.subTest(arguments):
            self.perf(*arguments, "--json", "out.json")
            for row in json.loads((self.folder / "out.json").read_text())["rows"]:
                self.assertLessEqual(row["error"], bound or row["error_bound"])

    def test_tridiagonal(self):
        self.assert_solved("tridiagonal", "--matrix", DATA / "tridiagonal/gallery_lesp_100.mtx")

    def test_spmv(self):
        for path in sorted(DATA.glob("sparse/*.mtx")):
            self.assert_solved("spmv", "--matrix", path)
            self.assert_solved("spmv", "--matrix", path, "--transpose")

    def test_jacobi(self):
        for name in REGULAR_BLOCKS.split():
            self.assert_solved("jacobi", "--matrix", DATA / f"sparse/{name}.mtx")
            self.assert_solved("jacobi", "--matrix", DATA / f"sparse/{name}.mtx", "--accuracy", 0.1)
        self.perf("jacobi", "--matrix", DATA / "sparse/zenios.mtx", status=1)

    def test_lu(self):
        for path in sorted(DATA.glob("sparse/*.mtx")):
            if path.stem not in SINGULAR | NOT_A_SYSTEM:
                self.assert_solved("lu", "--matrix", path, bound=1e-14)
        for batch in sorted(DATA.glob("batches/*")):
            matrices, sides = sorted(batch.glob("*/A.mtx")), sorted(batch.glob("*/b.mtx"))
            self.assert_solved("lu", "--matrix", *matrices, "--rhs", *sides, bound=1e-14)
        self.perf("lu", "--matrix", DATA / "sparse/zenios.mtx", status=1)

    def test_eigen(self):
        for name in ("bcsstk03", "bcsstk09"):
            self.assert_solved("eigen", "--matrix", DATA / f"sparse/{name}.mtx", "--vectors", "V")
