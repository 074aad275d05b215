"""Runs spikelet_perf in a scratch folder, with an array reader and writer of its own."""

import json
import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

EPSILON = 2.0**-52
JOBS = ("tridiagonal", "banded", "spmv", "jacobi", "lu", "eigen")
SCRIPT = Path(__file__).resolve().parents[2] / "scripts/report.py"


def times(matrix, vector):
    return [sum(a * x for a, x in zip(row, vector, strict=True)) for row in matrix]


def column(matrix, index=0):
    return [row[index] for row in matrix]


class CommandLineCase(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def perf(self, *arguments, status=0, **options):
        done = subprocess.run(
            [os.environ["SPIKELET_PERF"], *map(str, arguments), "--repeat", "1"],
            cwd=self.folder,
            text=True,
            errors="replace",
            **{"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options},
        )
        self.assertEqual(done.returncode, status, f"{done.stdout}{done.stderr}")
        return done

    def measured(self, *arguments, **options):
        self.perf(*arguments, "--json", "measured.json", **options)
        return json.loads((self.folder / "measured.json").read_text())

    def report(self, *arguments):
        command = [sys.executable, SCRIPT, *arguments]
        return subprocess.run(command, cwd=self.folder, capture_output=True, text=True)

    def write(self, name, rows):
        """A coordinate file of the entries that are not None."""
        entries = [
            (i + 1, j + 1, value)
            for i, row in enumerate(rows)
            for j, value in enumerate(row)
            if value is not None
        ]
        is_complex = any(isinstance(value, complex) for _, _, value in entries)
        lines = [
            f"%%MatrixMarket matrix coordinate {'complex' if is_complex else 'real'} general",
            f"{len(rows)} {len(rows[0])} {len(entries)}",
        ]
        for i, j, value in entries:
            lines.append(f"{i} {j} {value.real}" + (f" {value.imag}" if is_complex else ""))
        (self.folder / name).write_text("\n".join(lines) + "\n")
        return name

    def read(self, name):
        banner, size, *lines = (self.folder / name).read_text().splitlines()
        self.assertRegex(banner, "^%%MatrixMarket matrix array (real|complex) general$")
        rows, columns = map(int, size.split())
        parse = complex if "complex" in banner else float
        values = [parse(*map(float, line.split())) for line in lines]
        self.assertEqual(len(values), rows * columns)
        return [values[i::rows] for i in range(rows)]

    def assert_close(self, found, expected, epsilon=EPSILON):
        """For the small, well-conditioned cases here: 32 n epsilon of the largest value."""
        bound = 32 * len(expected) * epsilon * max(map(abs, expected))
        for a, b in zip(found, expected, strict=True):
            self.assertLessEqual(abs(a - b), bound, f"{found} is not {expected}")
