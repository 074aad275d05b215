import math
import random

from harness import CommandLineCase, column, times


def band(size, offsets, block=1, periodic=False):
    """Dominant, but with each pair of rows of a block exchanged, so that it needs pivoting."""
    draw = random.Random(size)
    rows = [[None] * size for _ in range(size)]
    for i in range(size):
        for offset in offsets:
            first = (i // block + offset) * block
            for j in range(first, first + block):
                if periodic or 0 <= j < size:
                    rows[i][j % size] = draw.uniform(-1, 1)
        rows[i][i ^ 1 if block % 2 == 0 else i] = 2.0 * len(offsets) * block
    return rows


def dense(rows):
    return [[value or 0 for value in row] for row in rows]


class Banded(CommandLineCase):
    def assert_solves(self, rows, workload, *options):
        rhs = [[i + 1, 1j * i] for i in range(len(rows))]
        files = ("--matrix", self.write("A", rows), "--rhs", self.write("B", rhs))
        (row,) = self.measured("banded", *files, *options, "--out", "X")["rows"]
        self.assertIn(workload, row["workload"])
        for j in range(2):
            self.assert_close(times(dense(rows), column(self.read("X"), j)), column(rhs, j))

    def test_the_bandwidths_are_found(self):
        self.assert_solves(band(20, (-3, 0, 1)), "m = 20, kl = 3, ku = 1, 2 right-hand sides")
        self.assert_solves(band(30, (-2, 0, 8), periodic=True), "kl = 2, ku = 8, periodic")

    def test_blocks(self):
        self.assert_solves(band(24, (-1, 0, 1), 4), "6 blocks of 4", "--block-size", 4)
        ring = band(24, (-1, 0, 1), 2, periodic=True)
        self.assert_solves(ring, "12 blocks of 2, periodic", "--block-size", 2)

    def test_copies_in_either_layout_give_the_result_once(self):
        for layout in ("contiguous", "interleaved"):
            options = ("--block-size", 3, "--batch", 19, "--layout", layout)
            self.assert_solves(band(12, (-1, 0, 1), 3), f"38 systems, {layout}", *options)

    def test_a_singular_matrix_is_status_1_and_nan(self):
        matrix = self.write("A", [[1, 1], [1, 1]])
        done = self.perf("banded", "--matrix", matrix, "--out", "X", status=1)
        self.assertIn("system 0 is singular", done.stderr)
        self.assertTrue(all(map(math.isnan, column(self.read("X")))))

    def test_refusals(self):
        wide = ("--matrix", self.write("wide", band(30, (0, 9))))
        for message, *arguments in (
            (r"wide: the bandwidth is past the limit of 8: entry \(1, 10\)", *wide),
            ("wide: .*not block-tridiagonal", *wide, "--block-size", 3),
            ("wide: .*no multiple", *wide, "--block-size", 4),
            ("--block-size", *wide, "--block-size", 17),
            ("row: .*square", "--matrix", self.write("row", [[1, 2]])),
            ("row: .*rows", *wide, "--block-size", 10, "--rhs", "row"),
            ("limit", *wide, "--block-size", 10, "--batch", 2**36),
        ):
            self.assertRegex(self.perf("banded", *arguments, status=2).stderr, message)
        self.assertIn("use sweep", self.perf("suite", "--only", "banded", status=2).stderr)
