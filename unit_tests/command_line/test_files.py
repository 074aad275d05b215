"""No input or earlier output is lost, and no file is misread without a word."""

import bz2
import gzip
import io
import lzma
import os
import resource
import tarfile
import zipfile

from harness import JOBS, CommandLineCase, column

SQUARE = [[2, 1], [1, 2]]
BANNER = "%%MatrixMarket matrix array real general\n"
PRODUCT = BANNER + "2 1\n3\n3\n"


class Files(CommandLineCase):
    def setUp(self):
        super().setUp()
        self.spmv = ("spmv", "--no-peer", "--matrix", self.write("A", SQUARE))

    def file(self, name, text):
        (self.folder / name).write_text(text)
        return self.folder / name

    def test_an_output_is_no_input(self):
        before = (self.folder / "A").read_text()
        (self.folder / "soft").symlink_to("A")
        os.link(self.folder / "A", self.folder / "hard")
        other = self.write("B", SQUARE)
        for name in ("A", "./A", "soft", "hard"):
            for arguments in (
                ("tridiagonal", "--matrix", "A", "--out"),
                ("eigen", "--matrix", other, "A", "--vectors"),
                ("lu", "--matrix", other, "--rhs", "A", "--json"),
                ("spmv", "--matrix", other, "--x", "A", "--out"),
                ("spmv", "--matrix", other, "--y", "A", "--out"),
                ("demo", "A", "--json"),
            ):
                self.assertIn(
                    "same file as the input A", self.perf(*arguments, name, status=2).stderr
                )
        with open(self.folder / "A", "a") as output:
            self.perf(*self.spmv, stdout=output, status=2)
        self.assertEqual((self.folder / "A").read_text(), before)

    def test_two_outputs_are_two_files(self):
        os.link(self.file("old", "as it was"), self.folder / "hard")
        (self.folder / "ahead").symlink_to("new")
        for out, json in (("old", "hard"), ("ahead", "new")):
            done = self.perf(*self.spmv, "--out", out, "--json", json, status=2)
            self.assertIn("two results", done.stderr)
        self.perf(*self.spmv, "--out", "/dev/null", "--json", "/dev/null")

    def test_a_log_is_appended_to(self):
        (self.folder / "link").symlink_to("/dev/stdout")
        for name in ("/dev/stdout", "/dev/fd/1", "link", "log"):
            for mode in ("a", "r+"):
                with open(self.file("log", "earlier\n"), mode) as log:
                    self.perf(*self.spmv, "--out", name, stdout=log)
                text = (self.folder / "log").read_text()
                self.assertTrue(text.startswith("earlier\n" + PRODUCT), text)
                self.assertIn("workload", text)
        with open(self.file("log", "earlier\n"), "a") as log:
            self.perf(*self.spmv, "--out", f"/dev/fd/{log.fileno()}", pass_fds=[log.fileno()])
        self.assertEqual((self.folder / "log").read_text(), "earlier\n" + PRODUCT)
        self.perf(*self.spmv, "--out", "/dev/fd/3", status=2)

    def test_an_output_keeps_its_mode_and_links(self):
        for number, old in enumerate(("short", "long" * 100)):
            out = self.file(f"out{number}", old)
            out.chmod(0o600)
            os.link(out, self.folder / f"hard{number}")
            (self.folder / f"soft{number}").symlink_to(out)
            self.perf(*self.spmv, "--out", f"soft{number}")
            self.assertEqual((self.folder / f"hard{number}").read_text(), PRODUCT)
            self.assertEqual(out.stat().st_mode & 0o777, 0o600)

    def test_a_failed_write_is_status_2(self):
        reader, writer = os.pipe()
        os.close(reader)
        self.addCleanup(os.close, writer)
        for arguments in (self.spmv, ("spmv", "--help"), ("--version",)):
            done = self.perf(*arguments, stdout=writer, status=2)
            self.assertIn("standard output cannot be written: Broken pipe", done.stderr)

    def test_a_result_with_no_room_changes_no_file(self):
        def limit():
            resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096))

        old = self.file("old", "as it was")
        for out, vectors in (("old", "new"), ("new", "old")):
            arguments = ("eigen", "--size", 32, "--batch", 1, "--out", out, "--vectors", vectors)
            done = self.perf(*arguments, preexec_fn=limit, status=2)
            self.assertIn(f"{vectors}: cannot be written", done.stderr)
            self.assertEqual(old.read_text(), "as it was")
            self.assertFalse((self.folder / "new").exists())

    def test_warnings(self):
        self.assertNotIn("warning:", self.perf(*self.spmv, "--precision", "single").stderr)
        tiny = self.write("tiny", [[2, 1e-50], [1e-50, 2]])
        for job in JOBS:
            done = self.perf(job, "--matrix", tiny, "--precision", "single")
            self.assertRegex(done.stderr, r"warning: tiny: .*\(1, 2\) .*single.*2 entries")
        self.file("cut", BANNER + "2 1\n1e-400\n2.5e-1")
        done = self.perf(*self.spmv, "--x", "cut", "--out", "Z")
        self.assertRegex(done.stderr, r"warning: cut:3: .*\(1, 1\).*\n.*warning: cut:4: .*newline")
        self.assertEqual(column(self.read("Z")), [0.25, 0.5])

    def test_packed_files_are_named(self):
        text = PRODUCT.encode()
        packed = {
            "gzip": gzip.compress(text),
            "bzip2": bz2.compress(text),
            "xz": lzma.compress(text),
        }
        zipped, tarred = io.BytesIO(), io.BytesIO()
        with zipfile.ZipFile(zipped, "w") as archive:
            archive.writestr("A", text)
        with tarfile.open(fileobj=tarred, mode="w", format=tarfile.GNU_FORMAT) as archive:
            archive.add(self.folder / "A", "A")
        for cause, data in {**packed, "zip": zipped.getvalue(), "tar": tarred.getvalue()}.items():
            (self.folder / "packed").write_bytes(data)
            done = self.perf("spmv", "--matrix", "packed", status=2)
            self.assertRegex(done.stderr, rf"packed:1: the file is .*\b{cause}\b")

    def test_a_pipe_is_read_and_its_banner_checked_first(self):
        self.perf(*self.spmv, "--x", "/dev/stdin", "--out", "Z", input=PRODUCT)
        self.assertEqual(column(self.read("Z")), [9, 9])
        for start in (b"row,column,value\n", b"\0" * 4096):
            reader, writer = os.pipe()
            self.addCleanup(os.close, reader)
            self.addCleanup(os.close, writer)
            os.write(writer, start)
            done = self.perf("spmv", "--matrix", "/dev/stdin", stdin=reader, timeout=60, status=2)
            self.assertIn("banner", done.stderr)
