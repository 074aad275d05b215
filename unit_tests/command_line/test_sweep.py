import json
import math
from xml.etree import ElementTree

from harness import JOBS, CommandLineCase


def shapes(sweep):
    return [row["workload"] for row in sweep["rows"]]


class Sweep(CommandLineCase):
    def test_every_family_gives_a_right_answer(self):
        sweep = self.measured("sweep", "--count", 1)
        self.assertEqual(tuple(dict.fromkeys(row["job"] for row in sweep["rows"])), JOBS)
        for row, family in zip(sweep["rows"], sweep["families"], strict=True):
            self.assertEqual((row["job"], row["family"]), (family["job"], family["family"]))
            self.assertLessEqual(row["error"], row["error_bound"])
            self.assertGreater(family["found"]["mean"], 0)

    def test_a_family_is_summed_up_and_a_draw_repeats(self):
        family = ("sweep", "--only", "tridiagonal", "--family", "in-kernel")
        done = self.perf(*family, "--seed", 7, "--count", 2, "--json", "sweep.json")
        self.assertRegex(
            done.stdout.splitlines()[-1], r"in-kernel +2 .*0\.7x / 0\.5x.*0\.9x / 0\.8x"
        )
        sweep = json.loads((self.folder / "sweep.json").read_text())
        ratios = [row["peer_ms"] / row["ms"] for row in sweep["rows"]]
        mean, (summary,) = math.sqrt(math.prod(ratios)), sweep["families"]
        self.assertAlmostEqual(summary["found"]["mean"], mean)
        self.assertAlmostEqual(summary["found"]["worst"], min(ratios))
        missed = mean < 0.7 or min(ratios) < 0.5
        self.assertEqual((summary["missed"], "MISSED" in done.stdout), (missed, missed))
        table = self.report("families", "sweep.json").stdout
        self.assertIn("| tridiagonal | in-kernel | 2 |", table)
        self.assertEqual("**missed**" in table, missed)
        texts = list(ElementTree.fromstring(self.report("chart", "sweep.json").stdout).itertext())
        self.assertIn("in-kernel", texts)
        self.assertIn(f"{mean:.3g}x / {min(ratios):.3g}x", texts)

        second = (*family, "--first-draw", 1, "--count", 1, "--no-peer")
        self.assertEqual(shapes(self.measured(*second, "--seed", 7)), shapes(sweep)[1:])
        other = shapes(self.measured(*second, "--seed", 8))[0]
        self.assertNotEqual(other.split(": ")[1], shapes(sweep)[1].split(": ")[1])

    def test_an_unknown_family_is_refused_with_the_names(self):
        done = self.perf("sweep", "--family", "line", status=2)
        self.assertRegex(done.stderr, "(?s)'line'.*tridiagonal: lines long-lines.*spmv: matrices")
