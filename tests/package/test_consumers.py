"""The examples link through find_package, pkg-config and FetchContent, static and shared."""
import json
import os
import subprocess
import sys

from stranger import PREFIX, ROOT, StrangerTest

EXAMPLES = ROOT / "examples"


class Consumers(StrangerTest):
    def check_examples(self, programs):
        self.assertRegex(self.output(programs / "proof_of_work"), r"^\d+ 0000[0-9a-f]{60}\n$")
        self.assertEqual(self.output(programs / "own_predicate"), "26623\n")
        self.assertEqual(self.output(programs / "weak_server"), "2470\n")

    def check_installed(self, prefix):
        programs = self.build(EXAMPLES, "found", f"-DCMAKE_PREFIX_PATH={prefix}")
        self.check_examples(programs)
        self.assertNotRegex(self.output("ldd", programs / "weak_server"), "curl|crypto")

        folder = next(prefix.glob("lib*/**/pkgconfig"))
        flags = self.output("pkg-config", "--cflags", "--libs", "minsalt-engine", PKG_CONFIG_PATH=folder).split()
        self.output(os.environ["CXX"], "-std=c++23", EXAMPLES / "own_predicate.cpp", *flags, "-o", "linked")
        self.assertEqual(self.output("./linked", LD_LIBRARY_PATH=folder.parent), "26623\n")
        self.output("pkg-config", "--validate", *folder.glob("*.pc"), PKG_CONFIG_PATH=folder)
        return programs

    def fetch_content(self, *options, targets):
        commit = self.output("git", "rev-parse", "HEAD", cwd=ROOT).strip()
        self.output("git", "clone", "--bare", "--quiet", ROOT, "minsalt.git")
        # Unoptimized, only to build sooner.
        host = self.build(ROOT / "tests/package/subproject", "host", f"-DREPOSITORY=file://{self.folder}/minsalt.git",
                          f"-DCOMMIT={commit}", "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON", "-DCMAKE_BUILD_TYPE=Debug",
                          "-DCMAKE_CXX_FLAGS_DEBUG=", *options, targets=targets)
        commands = [unit["command"] for unit in json.loads((host / "compile_commands.json").read_text())]
        [hosts_own] = (command for command in commands if "own_predicate" in command)
        self.assertNotRegex(hosts_own, r" -(W|D|O|fvisibility|isystem)")
        return host

    def test_the_static_package(self):
        programs = self.check_installed(PREFIX)
        self.output(sys.executable, EXAMPLES / "challenge_server.py", programs / "solve_challenges")

    def test_every_header_stops_a_cxx17_compilation_at_one_error_directive(self):
        headers = sorted((PREFIX / "include/minsalt").glob("*.hpp"))
        self.assertGreater(len(headers), 30)
        mpi_flags = self.output("mpicxx", "--showme:compile").split()
        for header in headers:
            done = subprocess.run([os.environ["CXX"], "-std=c++17", "-M", f"-I{PREFIX}/include", *mpi_flags, header],
                                  capture_output=True, text=True)
            errors = [line for line in done.stderr.splitlines() if "error: " in line]
            self.assertEqual(len(errors), 2, done.stderr)
            self.assertIn("minsalt requires C++20", errors[0])
            self.assertIn("fatal error", errors[1])

    def test_a_static_subproject(self):
        host = self.fetch_content(targets=["own_predicate"])
        self.assertEqual(self.output(host / "examples/own_predicate"), "26623\n")

    def test_a_shared_subproject_and_its_package(self):
        # The programs use nearly all of the API, so linking them shows that it is exported.
        host = self.fetch_content("-DBUILD_SHARED_LIBS=ON", "-DMINSALT_INSTALL=ON", "-DMINSALT_PROGRAMS=ON",
                                  targets=["all"])
        self.check_examples(host / "examples")
        prefix = self.folder / "prefix"
        self.output("cmake", "--install", host, "--prefix", prefix)
        self.check_installed(prefix)
        self.assertIn("version", self.output(prefix / "bin/minsalt", "info"))
        exported = self.output("nm", "-DC", "--defined-only", next(prefix.glob("lib*/**/libminsalt_kernels.so")))
        self.assertIn("minsalt::ValidJob::hash", exported)
        self.assertNotRegex(exported, r" (Xbyak::|hwy::|minsalt::detail::(Layout|fuse_logic))")
