"""The C library from older compilers, and the Python package from a git URL."""
import os
import re
import sys
import unittest
import zipfile

from stranger import DEBIAN_LIBRARY_DIRECTORY, PREFIX, ROOT, StrangerTest

EXAMPLE = ROOT / "examples/c/search_with_progress.c"
ARGUMENTS = ["{salt}.Как ваши дела?", "hash", "md5", "suffix", "00000000"]
ANSWER = "105956003\t310b82171eedf93479d052ff00000000\n"
BUILD_PYTHON = ROOT / "build/scikit-build/bin/python"
WARNINGS = ["-Wall", "-Wextra", "-pedantic-errors", "-Werror"]


def read_blocks(page, language):
    blocks = re.findall(rf"^```{language}\n(.*?)^```$", (ROOT / page).read_text(), re.M | re.S)
    assert blocks
    return blocks


class CLibrary(StrangerTest):
    def setUp(self):
        super().setUp()
        self.library = next(PREFIX.glob("lib*/**/libminsalt.so"))

    def compile_and_run(self, *compiler_arguments, arguments=()):
        flags = self.output("pkg-config", "--cflags", "--libs", "minsalt-c",
                            PKG_CONFIG_PATH=self.library.parent / "pkgconfig").split()
        self.output(*compiler_arguments, *WARNINGS, *flags, "-o", "app")
        return self.output("./app", *arguments, LD_LIBRARY_PATH=f"{self.library.parent}:{DEBIAN_LIBRARY_DIRECTORY}")

    def test_c99_with_gcc_12_through_cmake(self):
        programs = self.build(EXAMPLE.parent, "found", f"-DCMAKE_PREFIX_PATH={PREFIX}", "-DCMAKE_C_COMPILER=gcc-12",
                              f"-DCMAKE_C_FLAGS=-std=c99 {' '.join(WARNINGS)}", "-DCMAKE_DISABLE_FIND_PACKAGE_TBB=ON")
        self.assertEqual(self.output(programs / "search_with_progress", *ARGUMENTS), ANSWER)

    def test_the_programs_of_the_manual_with_gcc_12(self):
        for source in read_blocks("docs/c-api.md", "c"):
            (self.folder / "app.c").write_text(source)
            self.assertNotEqual(self.compile_and_run("gcc-12", "-std=c99", "app.c"), "")

    def test_cpp17_with_clang_and_the_older_runtime(self):
        # Each C++ runtime throws and catches exceptions of its own.
        (self.folder / "app.cpp").write_text("""
            #include <minsalt.h>
            #include <iostream>
            #include <stdexcept>
            int main() try {
              minsalt_options* options;
              if (minsalt_create_options("scrypt", &options) < 0) throw std::runtime_error(minsalt_get_error());
            } catch (const std::exception& error) {
              std::cout << error.what() << ' ' << _GLIBCXX_RELEASE;
            }""")
        gcc_12_directory = os.path.dirname(self.output("gcc-12", "-print-libgcc-file-name"))
        clang = ["clang++-22", "-std=c++17", f"--gcc-install-dir={gcc_12_directory}"]
        self.assertRegex(self.compile_and_run(*clang, "app.cpp"), "scrypt.* 12$")
        output = self.compile_and_run(*clang, "-x", "c++", EXAMPLE, arguments=ARGUMENTS)
        self.assertEqual(output, ANSWER)

    def test_it_exports_exactly_the_versioned_functions_of_the_header(self):
        declared = re.findall(r"(minsalt_\w+)\(", (PREFIX / "include/minsalt.h").read_text())
        exported = self.output("nm", "-D", "--defined-only", "--format=just-symbols", self.library).split()
        self.assertEqual(set(exported), {"MINSALT_0.1", *(f"{name}@@MINSALT_0.1" for name in declared)})
        self.assertNotRegex(self.output("readelf", "-d", self.library), r"NEEDED.*(stdc\+\+|crypto|csv|curl)")


@unittest.skipUnless(BUILD_PYTHON.exists(), "scripts/install-scikit-build has not installed scikit-build-core")
class PythonPackage(StrangerTest):
    def test_a_wheel_from_a_git_url_runs_the_manual_in_another_interpreter(self):
        commit = self.output("git", "rev-parse", "HEAD", cwd=ROOT).strip()
        # Unoptimized, only to build sooner.
        self.output(BUILD_PYTHON, "-m", "pip", "wheel", "--no-build-isolation", "--no-index", "--no-cache-dir",
                    "-Ccmake.define.CMAKE_CXX_FLAGS_RELEASE=-O0", f"git+file://{ROOT}@{commit}",
                    CMAKE_BUILD_PARALLEL_LEVEL=os.cpu_count())
        [wheel] = self.folder.glob("minsalt-*-cp311-abi3-*.whl")
        with zipfile.ZipFile(wheel) as archive:
            self.assertLessEqual({"minsalt/py.typed", "minsalt/_native.pyi"}, set(archive.namelist()))
            for name, expected_text in ("libxbyak", b"Redistributions in binary form"), ("Apache-2.0", b"Grant of"):
                self.assertIn(expected_text, archive.read(f"minsalt/licenses/{name}"))
        self.output(sys.executable, "-m", "venv", "--without-pip", "venv")
        python = self.folder / "venv/bin/python"
        self.output(BUILD_PYTHON, "-m", "pip", "--python", python, "install", "--no-index", wheel)

        script = f"import minsalt; hit = minsalt.search({ARGUMENTS[0]!r}, hash='md5', suffix='00000000').hit\n" \
                 "print(hit.salt, hit.digest, sep='\\t')"
        self.assertEqual(self.output(python, "-c", script, LD_LIBRARY_PATH=DEBIAN_LIBRARY_DIRECTORY), ANSWER)
        libraries = self.output("ldd", next(self.folder.glob("venv/**/minsalt/_native.abi3.so")))
        self.assertIn("site-packages/minsalt/libtbb.so", libraries)
        self.assertNotRegex(libraries, r"libcsv|libcrypto\+\+")
        (self.folder / "manual.txt").write_text("\n".join(read_blocks("docs/python.md", "pycon")))
        self.output(python, "-m", "doctest", "manual.txt")
        stamps = self.output("bash", "-c", 'printf "a@b\\nc@d\\n" | "$@"', "bash", python,
                             ROOT / "examples/python/stamp_messages.py")
        self.assertRegex(stamps, r"^1:16:\d+:a@b:.*\n1:16:\d+:c@d:.*\n$")
