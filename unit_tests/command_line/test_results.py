import json
import math

from harness import JOBS, CommandLineCase, column, times

ZERO_DIAGONAL = [[0, 2, 0, 0], [1, 0, 3, 0], [0, 4, 0, 1], [0, 0, 2, 0]]
DOMINANT = [[4, 1, 0], [1, 4, 2], [0, 1, 4]]
RECTANGLE = [[1, None, 2], [None, None, None], [0, 3, None], [None, 4, 5]]


class Results(CommandLineCase):
    def test_tridiagonal_pivots_for_each_right_hand_side(self):
        matrix = self.write("A", ZERO_DIAGONAL)
        rhs = [[1, 2j], [2, 0], [3, 1], [4, -1]]
        self.perf("tridiagonal", "--matrix", matrix, "--rhs", self.write("B", rhs), "--out", "X")
        for j in range(2):
            self.assert_close(times(ZERO_DIAGONAL, column(self.read("X"), j)), column(rhs, j))

    def test_tridiagonal_eliminations_and_precisions(self):
        matrix = self.write("A", DOMINANT)
        for pivoting in ("partial", "diagonal", "none"):
            for precision, epsilon in (("single", 2.0**-23), ("double", 2.0**-52)):
                options = ("--pivoting", pivoting, "--precision", precision)
                self.perf("tridiagonal", "--matrix", matrix, *options, "--out", "X")
                self.assert_close(times(DOMINANT, column(self.read("X"))), [1, 1, 1], epsilon)

    def test_spmv_semirings(self):
        inputs = ("--matrix", self.write("A", RECTANGLE), "--x", self.write("x", [[1], [2], [0]]))
        for semiring, expected in {
            "plus-times": [1, 0, 6, 8],
            "min-plus": [2, math.inf, 1, 5],
            "or-and": [1, 0, 1, 1],
        }.items():
            self.perf("spmv", *inputs, "--semiring", semiring, "--out", "Z")
            self.assertEqual(column(self.read("Z")), expected)
        y = self.write("y", [[7], [7], [7], [7]])
        self.perf("spmv", *inputs, "--y", y, "--semiring", "max-times", "--out", "Z")
        self.assertEqual(column(self.read("Z")), [7, 7, 7, 8])

    def test_spmv_transpose(self):
        matrix = self.write("A", RECTANGLE)
        self.perf("spmv", "--matrix", matrix, "--transpose", "--out", "Z")
        self.assertEqual(column(self.read("Z")), [1, 7, 7])
        self.perf("spmv", "--matrix", matrix, "--transpose", "--semiring", "min-plus", "--out", "Z")
        self.assertEqual(column(self.read("Z")), [1, 4, 3])

    def test_jacobi_with_a_shorter_last_block(self):
        self.perf("jacobi", "--matrix", self.write("A", DOMINANT), "--block-size", 2, "--out", "X")
        self.assert_close(column(self.read("X")), [0.2, 0.2, 0.25])

    def test_lu_transposes_and_prints_the_condition(self):
        self.write("A", [[2, 1], [None, 4]])
        done = self.perf("lu", "--matrix", "A", "--transpose", "--out", "X")
        self.assert_close(column(self.read("X")), [0.5, 0.125])
        self.assertIn("condition estimate, in the 1-norm: 2.5", done.stdout)

    def test_lu_stacks_a_batch_and_marks_the_failed_system(self):
        files = [self.write("A", DOMINANT), self.write("bad", [[1, math.nan], [0, 1]])]
        files.append(self.write("C", ZERO_DIAGONAL))
        done = self.perf("lu", "--matrix", *files, "--out", "X", status=1)
        self.assertRegex(done.stderr, "system 1.*bad|bad.*system 1")
        x = column(self.read("X"))
        self.assert_close(times(DOMINANT, x[:3]), [1] * 3)
        self.assertTrue(all(map(math.isnan, x[3:5])))
        self.assert_close(times(ZERO_DIAGONAL, x[5:]), [1] * 4)

    def test_eigen_with_overlap_and_lowest(self):
        matrix = self.write("A", [[2, 1], [1, 2]])
        overlap = self.write("S", [[1, 0.25], [0.25, 1]])
        outputs = ("--out", "W", "--vectors", "V")
        self.perf(
            "eigen", "--matrix", matrix, matrix, "--overlap", overlap, "--lowest", 1, *outputs
        )
        self.assert_close(column(self.read("W")), [4 / 3, 4 / 3])
        self.assert_close([abs(x) for x in column(self.read("V"))], [math.sqrt(2 / 3)] * 4)

    def test_eigen_pads_narrower_vectors(self):
        matrices = [[[2, 1j], [-1j, 2]], [[2, -1, 0], [-1, 2, -1], [0, -1, 2]]]
        files = [self.write("A", matrices[0]), self.write("B", matrices[1])]
        self.perf("eigen", "--matrix", *files, "--out", "W", "--vectors", "V")
        values, vectors = column(self.read("W")), self.read("V")
        self.assert_close(values, [1, 3, 2 - math.sqrt(2), 2, 2 + math.sqrt(2)])
        self.assertEqual(column(vectors[:2], 2), [0, 0])
        for matrix, first in zip(matrices, (0, 2), strict=True):
            for j in range(len(matrix)):
                vector = column(vectors[first : first + len(matrix)], j)
                self.assert_close([math.hypot(*map(abs, vector))], [1])
                self.assert_close(times(matrix, vector), [values[first + j] * v for v in vector])

    def test_a_singular_matrix_is_status_1_and_nan(self):
        matrix = self.write("A", [[1, 1], [1, 1]])
        for job in ("tridiagonal", "jacobi", "lu"):
            with self.subTest(job):
                self.perf(job, "--matrix", matrix, "--rhs", self.write("b", [[1], [2]]), status=1)
        self.perf("tridiagonal", "--matrix", matrix, "--out", "X", status=1)
        self.assertTrue(all(map(math.isnan, column(self.read("X")))))

    def test_json_keeps_a_file_name_as_text(self):
        name = self.write('say "hi"\\\n.mtx', DOMINANT)
        self.perf("spmv", "--matrix", name, "--json", "out.json", "--kokkos-num-threads=1")
        report = json.loads((self.folder / "out.json").read_text())
        self.assertIn(name, report["rows"][0]["workload"])
        fields = {"job", "workload", "ms", "peer", "peer_ms", "floor_ms", "error", "must"}
        self.assertLessEqual(fields, set(report["rows"][0]))

    def test_a_leading_zero_is_not_octal(self):
        row = self.measured("tridiagonal", "--size", "010", "--batch", "09")["rows"][0]
        self.assertIn("m = 10, 9 systems", row["workload"])

    def test_a_batch_of_copies_gives_the_result_once(self):
        matrix = self.write("A", [[4, 1, 0], [1, 4, 2], [0, 2, 4]])
        rhs = ("--rhs", self.write("B", [[1, 2], [3, 4], [5, 6]]))
        for job, *inputs in (("tridiagonal", *rhs), ("jacobi", *rhs), ("lu", *rhs), ("eigen",)):
            with self.subTest(job):
                self.perf(job, "--matrix", matrix, *inputs, "--out", "one")
                done = self.perf(job, "--matrix", matrix, *inputs, "--batch", 107, "--out", "many")
                self.assertRegex(done.stdout, r"\b(107|214)\b")
                for one, many in zip(self.read("one"), self.read("many"), strict=True):
                    self.assert_close(many, one)

    def test_no_peer(self):
        for job in JOBS:
            (row,) = self.measured(job, "--size", 4, "--no-peer")["rows"]
            self.assertEqual((row["peer"], row["peer_ms"]), ("", 0))
        rows = self.measured("suite", "--only", "tridiagonal", "--filter", "m = 4096", "--no-peer")
        self.assertEqual([(row["peer_ms"], row["must"]) for row in rows["rows"]], [(0, 0)])

    def test_help_and_version_stand_alone(self):
        self.assertRegex(self.perf("spmv", "--help").stdout, r"\Az = reduce")
        version = self.perf("--version").stdout
        self.assertRegex(version, r"\Aspikelet_perf \d+\.\d+\.\d+, Kokkos \d+\.\d+\.\d+, \w+\n\Z")

    def test_demo_runs_the_five_jobs(self):
        self.perf("demo", self.write("A", DOMINANT), "--json", "out.json")
        rows = json.loads((self.folder / "out.json").read_text())["rows"]
        jobs = list(dict.fromkeys(row["job"] for row in rows))
        self.assertEqual(jobs, ["tridiagonal", "spmv", "jacobi", "lu", "eigen"])
