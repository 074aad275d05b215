import json
from xml.etree import ElementTree

from harness import CommandLineCase


class Chart(CommandLineCase):
    def test_the_suite_becomes_a_chart_and_a_table_with_its_text_intact(self):
        done = self.perf("suite", "--only", "eigen", "--filter", "n = 8", "--json", "suite.json")
        self.assertIn("n = 8", done.stderr)
        suite = json.loads((self.folder / "suite.json").read_text())
        suite["rows"][0].update(workload="<b>&|", ms=2, peer_ms=3, must=2)
        (self.folder / "suite.json").write_text(json.dumps(suite))

        texts = list(ElementTree.fromstring(self.report("chart", "suite.json").stdout).itertext())
        self.assertIn("<b>&|", texts)
        self.assertIn("1.5x", texts)
        table = self.report("table", "suite.json").stdout
        self.assertIn("&lt;b&gt;&amp;\\|", table)
        self.assertIn("**missed**", table)

    def test_other_json_is_refused(self):
        (self.folder / "other.json").write_text("{}")
        done = self.report("chart", "other.json")
        self.assertEqual(done.returncode, 2)
        self.assertIn("other.json", done.stderr)
