import json
import platform
import re
import unittest

from stranger import BUILD, DEBIAN_LIBRARY_DIRECTORY, PREFIX, StrangerTest

JOB = ["search", "{salt}.Как ваши дела?", "--hash", "md5", "--suffix", "00000000"]
ANSWER = "105956003\t310b82171eedf93479d052ff00000000\n"
MINSALT = PREFIX / "bin/minsalt"


class Archives(StrangerTest):
    def test_the_deb_and_the_tarball_run_the_main_job(self):
        self.output("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", self.folder)
        self.output("dpkg-deb", "-x", next(self.folder.glob("*.deb")), "deb")
        self.output("tar", "xf", next(self.folder.glob("*.tar.gz")), "--one-top-level=tar", "--strip-components=1")
        for prefix in (self.folder / "deb/usr", self.folder / "tar"):
            older_runtime = {"LD_LIBRARY_PATH": DEBIAN_LIBRARY_DIRECTORY}
            self.assertEqual(self.output(prefix / "bin/minsalt", *JOB, **older_runtime), ANSWER)
            self.assertEqual(self.output(prefix / "bin/minsalt", "fetch", "/dev/null", **older_runtime), "")

    def test_a_search_loads_no_library_that_it_does_not_need(self):
        self.assertNotRegex(self.output("readelf", "-d", MINSALT), r"NEEDED.*(curl|mpi|hwy|crypto|stdc\+\+)")

    def test_the_man_page_and_the_completion_have_each_option_of_the_help(self):
        page = (PREFIX / "share/man/man1/minsalt.1").read_text().replace("\\-", "-")
        script = PREFIX / "share/bash-completion/completions/minsalt"

        def complete(*words):
            return self.output("bash", "-c", '. "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _minsalt; '
                               'echo "${COMPREPLY[@]}"', script, "minsalt", *words).split()

        self.assertEqual(complete("sea"), ["search"])
        for command in (word for word in complete("") if word[0] != "-" and word != "help"):
            names = re.findall(r"^  (-\S+)", self.output(MINSALT, command, "--help"), re.MULTILINE)
            options = {name for name in ",".join(names).split(",") if name.startswith("--")}
            self.assertEqual(set(complete(command, "--")), options | {"--help"})
            for option in options - {"--help"}:
                self.assertRegex(page.split(f".SS \\&{command}\n")[1].split("\n.SS")[0], option + r"(,|\\fR)")

    @unittest.skipUnless(platform.machine() == "x86_64", "emulates older x86-64 processors")
    def test_older_processors_get_a_back_end_that_they_have(self):
        for processor, best in [("qemu64", "scalar"), ("Westmere", "sse4"), ("Haswell", "avx2-jit")]:
            emulated = ["qemu-x86_64", "-cpu", processor, MINSALT]
            self.assertEqual(json.loads(self.output(*emulated, "info", "--json"))["backends"][0], best)
            self.assertEqual(self.output(*emulated, *JOB, "--from", "105950000", "--backend", best), ANSWER)
