"""Each library by its own name, through find_package and pkg-config."""
import os
import re
import subprocess

from stranger import PREFIX, ROOT, StrangerTest

PKG_CONFIG_DIRECTORY = next(PREFIX.glob("lib*/**/pkgconfig"))
LIBRARIES = sorted(path.stem.removeprefix("minsalt-") for path in PKG_CONFIG_DIRECTORY.glob("minsalt-*.pc"))


class Components(StrangerTest):
    def configure(self, script, *options):
        (self.folder / "CMakeLists.txt").write_text(f"cmake_minimum_required(VERSION 4.4)\nproject(app CXX)\n{script}")
        done = subprocess.run(["cmake", "-G", "Ninja", "-B", "build", f"-DCMAKE_PREFIX_PATH={PREFIX}", *options],
                              cwd=self.folder, capture_output=True, text=True)
        return done.returncode, " ".join((done.stdout + done.stderr).split())

    def test_each_library_is_a_component(self):
        self.assertLessEqual({"kernels", "engine", "formats", "io_throttle", "http"}, set(LIBRARIES))
        exit_code, output = self.configure(
            f"find_package(minsalt REQUIRED COMPONENTS {' '.join(LIBRARIES)} OPTIONAL_COMPONENTS other)\n"
            'message("http=${minsalt_http_FOUND} other=${minsalt_other_FOUND}")')
        self.assertEqual(exit_code, 0, output)
        self.assertIn("http=TRUE other=FALSE", output)

    def test_an_unusable_component_is_named(self):
        exit_code, output = self.configure("find_package(minsalt REQUIRED COMPONENTS engine htpp http)",
                                           "-DCMAKE_DISABLE_FIND_PACKAGE_CURL=ON")
        self.assertEqual(exit_code, 1)
        self.assertRegex(output, 'unknown component "htpp"; this installation has kernels, .*http')
        self.assertIn('component "http" requires libcurl', output)

    def test_pkg_config_links_an_example_of_each_library(self):
        examples = [text for page in sorted(ROOT.glob("docs/**/*.md"))
                    for text in re.findall(r"^```cpp\n(.*?)^```$", page.read_text(), re.M | re.S)]
        for library, header in ("mpi", "mpi"), ("formats", "create2"), ("http", "http"), ("io_throttle", "throttle"):
            with self.subTest(library):
                source = next(text for text in examples if f"<minsalt/{header}.hpp>" in text
                              and (library == "http" or "<minsalt/http.hpp>" not in text))
                (self.folder / "app.cpp").write_text(source)
                flags = self.output("pkg-config", "--cflags", "--libs", f"minsalt-{library}",
                                    PKG_CONFIG_PATH=PKG_CONFIG_DIRECTORY).split()
                self.output(os.environ["CXX"], "-std=c++23", "app.cpp", *flags, "-o", library)
                self.assertTrue(os.access(self.folder / library, os.X_OK))
