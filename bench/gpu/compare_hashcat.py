#!/usr/bin/env python3
"""One GPU's hash rates beside hashcat's on the same GPU, and the rates of unseen layouts."""
import argparse
import json
import os
import statistics
import subprocess
from pathlib import Path
from typing import Any

# The keccak256 job is CREATE2.
HASHCAT_MODES = {"md5": 0, "sha1": 100, "sha256": 1400, "keccak256": 17800}


def run_benchmark(program: Path, device: str, group: str, hash_name: str) -> Any:
    """Returns the counters of one benchmark of bench_gpu."""
    report = subprocess.check_output(
        [program, "--benchmark_format=json", f"--benchmark_filter=^{group}/{device}/{hash_name}/"],
        env={**os.environ, "MINSALT_TEST_DEVICES": device})
    return json.loads(report)["benchmarks"][0]


def measure_hashcat(hashcat: str, device_number: int, mode: int) -> float:
    """Returns the hashes a second of hashcat's optimized kernel."""
    report = subprocess.check_output(
        [hashcat, "--benchmark", "--optimized-kernel-enable", "--machine-readable",
         f"--backend-devices={device_number}", f"--hash-type={mode}"], text=True)
    row = next(line for line in report.splitlines() if line.startswith(f"{device_number}:{mode}:"))
    return float(row.split(":")[-1])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path, help="the path of bench_gpu")
    parser.add_argument("--device", default="cuda:0", help="minsalt's id of the GPU")
    parser.add_argument("--hashcat-device", type=int, default=1, help="its number in hashcat -I")
    parser.add_argument("--hashcat", default="hashcat", help="the hashcat program")
    parser.add_argument("--repetitions", type=int, default=3, help="how often each side runs")
    parser.add_argument("--hash", action="append", choices=HASHCAT_MODES, help="only this hash")
    arguments = parser.parse_args()
    program = arguments.program.resolve()

    print("hash\tminsalt GH/s\thashcat GH/s\tratio\tshare of a core\tunseen median\tunseen worst")
    for name in arguments.hash or HASHCAT_MODES:
        # The two sides alternate, since a GPU's clock drifts with its temperature.
        runs = [(run_benchmark(program, arguments.device, "rate", name),
                 measure_hashcat(arguments.hashcat, arguments.hashcat_device, HASHCAT_MODES[name]))
                for _ in range(arguments.repetitions)]
        rate = statistics.median(counters["hashes"] for counters, _ in runs)
        cpu_share = statistics.median(counters["cpu_share"] for counters, _ in runs)
        hashcat_rate = statistics.median(value for _, value in runs)
        unseen = run_benchmark(program, arguments.device, "unseen", name)
        print(f"{name}\t{rate / 1e9:.4g}\t{hashcat_rate / 1e9:.4g}\t{rate / hashcat_rate:.2f}\t"
              f"{cpu_share:.1%}\t{unseen['median']:.0%}\t{unseen['worst']:.0%}", flush=True)


if __name__ == "__main__":
    main()
