"""Compiles and runs each cpp block of the manual, runs each console block, and follows each link."""
import os
import re

from stranger import PREFIX, ROOT, StrangerTest

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/**/*.md"))]
PATH = f"{PREFIX}/bin:{os.environ['PATH']}"


def blocks(language):
    found = [(f"{page.stem}-{number}", text) for page in PAGES
             for number, text in enumerate(re.findall(rf"^```{language}\n(.*?)^```$", page.read_text(), re.M | re.S))]
    assert found
    return found


def anchors(page):
    titles = re.findall(r"^#+ (.*)", page.read_text(), re.M)
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


class Docs(StrangerTest):
    def test_each_program_compiles_and_succeeds(self):
        project = ["cmake_minimum_required(VERSION 4.4)", "project(docs CXX)", "set(CMAKE_CXX_SCAN_FOR_MODULES OFF)",
                   "find_package(minsalt REQUIRED COMPONENTS mpi)"]
        for name, text in blocks("cpp"):
            (self.folder / f"{name}.cpp").write_text(text)
            more = "minsalt::mpi" if "minsalt/mpi" in text else ""
            project += [f"add_executable({name} {name}.cpp)",
                        f"target_link_libraries({name} minsalt::formats minsalt::http {more})"]
        (self.folder / "CMakeLists.txt").write_text("\n".join(project))
        programs = self.build(".", "programs", f"-DCMAKE_PREFIX_PATH={PREFIX}")
        for name, _ in blocks("cpp"):
            with self.subTest(name):
                # Open MPI is kept to this one process.
                self.output(programs / name, OMPI_MCA_ess_singleton_isolated=1, OMPI_MCA_pml="ob1", OMPI_MCA_btl="self")

    def test_each_transcript_prints_what_it_shows(self):
        for name, text in blocks("console"):
            with self.subTest(name):
                lines = text.replace("\\\n", "").splitlines(keepends=True)
                script = "".join(line[2:] for line in lines if line.startswith("$ "))
                (self.folder / name).mkdir()
                self.assertEqual(self.output("bash", "-c", script + "true", cwd=self.folder / name, PATH=PATH),
                                 "".join(line for line in lines if not line.startswith("$ ")))

    def test_each_link_leads_somewhere(self):
        for page in PAGES:
            prose = re.sub(r"^```.*?^```$", "", page.read_text(), flags=re.M | re.S)
            for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
                target = page.parent / path if path else page
                self.assertTrue(target.exists() and (not anchor or anchor in anchors(target)), f"{page}: {path}#{anchor}")
