#!/usr/bin/env python3
"""Draws the manual's plots with gnuplot, from whichever results scripts/bench has left."""
import argparse
import json
import re
import subprocess
from pathlib import Path

Row = tuple[str | float, ...]

STYLE = """
set terminal svg size 720,360 font 'sans,13' background 'white' noenhanced
set border 3; set tics nomirror; set grid ytics; set key off; set yrange [0:*]
set offsets graph 0.04, graph 0.04, graph 0.12, 0
set style fill solid; set boxwidth 0.7 relative
set linetype 1 linecolor '#1f5fa8' linewidth 2 pointtype 7 pointsize 0.7
set linetype 2 linecolor '#999999' linewidth 2
label(value) = sprintf(value < 10 ? '%.2g' : '%.0f', value)
"""
LABELS = "with labels offset 0,0.8 font ',11' notitle"
LINE = f"$data using 1:2 with linespoints notitle, '' using 1:2:(label($2)) {LABELS}"


def draw(path: Path, title: str, x_label: str, y_label: str, rows: list[Row], commands: str) -> None:
    data = "\n".join(" ".join(map(str, row)) for row in rows)
    script = (f"{STYLE}set title '{title}'; set xlabel '{x_label}'; set ylabel '{y_label}'\n"
              f"$data << END\n{data}\nEND\n{commands}\n")
    path.write_text(subprocess.run(["gnuplot"], input=script, text=True, stdout=subprocess.PIPE, check=True).stdout)


def read_series(results: Path, pattern: str, field: str, scale: float = 1) -> list[Row]:
    """For each benchmark whose name matches: the pattern's group, and the scaled field."""
    runs = json.loads(results.read_text())["benchmarks"]
    matches = [(re.match(pattern, run["name"]), run) for run in runs if run.get("aggregate_name", "median") == "median"]
    rows: list[Row] = [(match[1], run[field] * scale) for match, run in matches if match]
    return sorted(rows, key=lambda row: int(row[0]) if str(row[0]).isdigit() else row[1])


def draw_search(results: Path, output_directory: Path) -> None:
    rates = {name: rate for name, rate in read_series(results, r"strategy/(\w+)", "useful", 1e-6)}
    steps = ["sequential", "per_item", "batched", "vectorized", "compiled"]
    draw(output_directory / "strategies.svg", "The main job by strategy",
         "the first three hash with Crypto++; the last two are batched", "MH/s (logarithmic)",
         [(step.replace("_", "-"), rates[step]) for step in steps],
         "set logscale y; set yrange [1:1000]; set offsets 0, 0, 0, 0; "
         f"plot $data using 0:2:xtic(1) with boxes, '' using 0:2:(label($2)) {LABELS}")
    [(_, automatic)] = read_series(results, r"grain/(0)/", "useful", 1e-6)
    draw(output_directory / "grain.svg", "The main job by grain", "grain, in salts", "MH/s",
         read_series(results, r"grain/([1-9]\d*)", "useful", 1e-6),
         "set logscale x; set format x '%.0s%c'; set key bottom center; "
         f"plot {LINE}, {automatic} lt 2 title 'automatic grain'")
    draw(output_directory / "threads.svg", "The main job by thread count", "threads", "MH/s",
         read_series(results, r"threads/(\d+)", "useful", 1e-6), f"set logscale x 2; plot {LINE}")


def draw_throttle(results: Path, output_directory: Path) -> None:
    [(_, adaptive)] = read_series(results, r"classic_(adaptive)", "real_time")
    draw(output_directory / "limit.svg", "100 calls to a weak server by limit", "limit", "seconds",
         read_series(results, r"classic_limit/(\d+)", "real_time"),
         f"set key bottom center; plot {LINE}, {adaptive} lt 2 title 'adaptive limit'")


def draw_peers(results: Path, output_directory: Path) -> None:
    # hashcat has no double SHA-256 to compare with.
    rows: list[Row] = [tuple(line.split("\t")) for line in results.read_text().splitlines()[1:]
                       if not line.startswith("sha256d")]
    draw(output_directory / "peers.svg", "minsalt and hashcat on one core", "", "MH/s", rows,
         "set key; set boxwidth 0.4 absolute; "
         "plot $data using ($0-0.2):2 with boxes title 'minsalt', '' using ($0+0.2):3 with boxes title 'hashcat', "
         f"'' using ($0-0.2):2:(label($2)) {LABELS}, '' using ($0+0.2):3:(label($3)) {LABELS}, "
         "'' using 0:(0):xtic(1) with dots notitle")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path)
    parser.add_argument("plots", type=Path)
    arguments = parser.parse_args()
    arguments.plots.mkdir(exist_ok=True)
    for name, draw_from in [("search.json", draw_search), ("throttle.json", draw_throttle), ("peers.tsv", draw_peers)]:
        if (arguments.results / name).exists():
            draw_from(arguments.results / name, arguments.plots)


if __name__ == "__main__":
    main()
