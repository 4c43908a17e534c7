import json
import os
import xml.etree.ElementTree as xml

from long_runs import LongRunTest
from program import run

TUNE = ["tune", "--seconds", 0, "--trial", 0.002]
SEARCH = ["search", "{salt}", "--zero-bits", 8]


class TuneTest(LongRunTest):
    def setUp(self):
        super().setUp()
        self.env = {**os.environ, "XDG_CONFIG_HOME": str(self.folder)}
        self.profile = self.folder / "minsalt" / "profile.json"

    def edit_profile(self, **changes):
        profile = json.loads(self.profile.read_text())
        profile["entries"][0].update(changes)
        self.profile.write_text(json.dumps(profile))

    def test_it_prints_a_chart_and_draws_a_plot_under_any_name(self):
        plot = self.folder / "a'`b` \"$c\"\n.svg"
        done = run(*TUNE, "--svg", plot, "--no-save", env=self.env)
        self.assertEqual(done.returncode, 0, done.stderr)
        self.assertRegex(done.stdout, r"(?s)throughput +wasted +time to stop.*automatic.*#{24}\n.*Recommended")
        self.assertIn("wasted, %", "".join(xml.parse(plot).getroot().itertext()))
        self.assertEqual(list(self.folder.iterdir()), [plot])

    def test_a_plot_that_cannot_be_made_is_an_error(self):
        done = run(*TUNE, "--svg", self.folder / "plot.svg", env={**self.env, "PATH": str(self.folder)})
        self.assertEqual(done.returncode, 2)
        self.assertIn("cannot run gnuplot", done.stderr)

    def test_later_runs_use_the_profile_on_this_processor_only(self):
        self.assertIsNone(self.json("info", env=self.env)["profile"])
        tuning = self.json(*TUNE, "--grains", "4096,256", env=self.env)
        self.assertEqual([sample["grain"] for sample in tuning["samples"]], ["0", "256", "4096"])
        [entry] = self.json("info", env=self.env)["profile"]["entries"]
        self.assertEqual((entry["hash"], entry["grain"], entry["applied"]),
                         ("sha256", tuning["recommended"], True))

        self.edit_profile(grain="77")
        self.assertIn("grain 77", run("info", env=self.env).stdout)
        self.assertEqual(self.json(*SEARCH, env=self.env)["grain"], "77")
        self.assertEqual(self.json(*SEARCH, "--grain", 5, env=self.env)["grain"], "5")
        self.assertNotIn("grain", self.json(*SEARCH, "--hash", "md5", env=self.env))

        self.edit_profile(processor="\x1b[2Jother")
        self.assertNotIn("grain", self.json(*SEARCH, env=self.env))
        shown = run("info", env=self.env).stdout
        self.assertIn("not applied", shown)
        self.assertNotIn("\x1b", shown)

    def test_a_damaged_profile_stops_no_search_and_is_not_saved_over(self):
        self.profile.parent.mkdir()
        self.profile.write_text("{")
        done = run(*SEARCH, env=self.env)
        self.assertEqual((done.returncode, done.stdout), (0, run(*SEARCH).stdout))
        self.assertIn("not used", done.stderr)
        self.assert_refused("corrupt", *TUNE, env=self.env)
        self.assertEqual(self.profile.read_text(), "{")
