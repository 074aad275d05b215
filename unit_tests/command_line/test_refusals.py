from harness import JOBS, CommandLineCase

SQUARE = [[2, 1], [1, 2]]


class Refusals(CommandLineCase):
    def assert_refused(self, message, *arguments):
        (self.folder / "kept").write_text("as it was")
        with self.subTest(arguments):
            self.assertRegex(self.perf(*arguments, "--out", "kept", status=2).stderr, message)
            self.assertEqual((self.folder / "kept").read_text(), "as it was")

    def test_bad_files(self):
        (self.folder / "A").write_text("%%MatrixMarket matrix array real general\n1 1\nseven\n")
        for job in JOBS:
            self.assert_refused("A:3: the value 'seven' is not a number", job, "--matrix", "A")
            self.assert_refused("absent: cannot be read", job, "--matrix", "absent")

    def test_a_short_file_of_huge_size(self):
        banner = "%%MatrixMarket matrix coordinate real general"
        (self.folder / "A").write_text(f"{banner}\n{2**26 + 1} {2**26 + 1} 0\n")
        for job in JOBS:
            self.assert_refused("A:2: the row count .* is out of range", job, "--matrix", "A")

    def test_shapes_that_do_not_fit(self):
        square, wide = self.write("A", SQUARE), self.write("wide", [[1, 2, 3]])
        for job in ("tridiagonal", "jacobi", "lu", "eigen"):
            self.assert_refused("wide: .*square", job, "--matrix", wide)
        for job, flag in (("tridiagonal", "--rhs"), ("jacobi", "--rhs"), ("lu", "--rhs")):
            self.assert_refused("wide: ", job, "--matrix", square, flag, wide)
        self.assert_refused("wide: ", "spmv", "--matrix", square, "--x", wide)

    def test_matrices_of_the_wrong_kind(self):
        full = self.write("full", [[1, 2, 3], [4, 5, 6], [7, 8, 10]])
        self.assert_refused("full: .*tridiagonal", "tridiagonal", "--matrix", full)
        self.assert_refused("full: .*(symmetric|triangles)", "eigen", "--matrix", full)
        one, two = self.write("one", [[1]]), self.write("two", [[1, 0], [0, 1]])
        self.assert_refused("two: .*2 rows", "eigen", "--matrix", one, "--overlap", two)
        self.assert_refused("--overlap needs", "eigen", "--matrix", one, "--overlap", one, one)
        self.assert_refused("--lowest", "eigen", "--matrix", two, "--lowest", 3)

    def test_a_value_past_single_precision(self):
        huge = self.write("huge", [[1e300]])
        for job in JOBS:
            self.assert_refused("huge: .*single", job, "--matrix", huge, "--precision", "single")

    def test_bad_usage(self):
        self.assert_refused("--pivoting", "tridiagonal", "--pivoting", "full")
        self.assert_refused("--kokkos-num-threads=two", "spmv", "--kokkos-num-threads=two")
        self.assert_refused("--block-size", "jacobi", "--block-size", 2, "--max-block-size", 4)
        self.assert_refused("accuracy", "jacobi", "--accuracy", "nan")
        for job in JOBS:
            self.assert_refused("--size", job, "--size", -1)
            self.assert_refused("limit|large|at most|must be from", job, "--size", 2**36)

    def test_numbers_are_decimal(self):
        for word in ("0x10", "0b1", "1e3", "1,5", "true", ""):
            self.assert_refused("--size: .*decimal", "tridiagonal", "--size", word)
        self.assert_refused("--kokkos-threads is unknown", "spmv", "--kokkos-threads")

    def test_an_empty_file_name(self):
        square = self.write("A", SQUARE)
        for job, flag in (
            ("spmv", "--x"),
            ("spmv", "--y"),
            ("lu", "--rhs"),
            ("eigen", "--vectors"),
        ):
            self.assert_refused(f"{flag}: .*empty", job, "--matrix", square, flag, "")
        self.assert_refused("--json= .*empty", "spmv", "--json=", "--no-peer")
        for arguments in (["spmv", "--matrix"], ["spmv", "--out"], ["suite", "--json"], ["demo"]):
            self.assertIn("empty", self.perf(*arguments, "", status=2).stderr)

    def test_no_copies_of_a_file(self):
        self.assert_refused("--batch", "jacobi", "--matrix", self.write("A", SQUARE), "--batch", 0)
        for job in ("tridiagonal", "jacobi", "lu", "eigen"):
            self.assert_refused("limit", job, "--matrix", "A", "--batch", 2**36)

    def test_one_bad_output_path_keeps_the_other_file(self):
        square = self.write("A", SQUARE)
        self.assert_refused("no/V: cannot be", "eigen", "--matrix", square, "--vectors", "no/V")
        self.assert_refused("two results", "eigen", "--matrix", square, "--vectors", "kept")
