// The jobs that the benchmarks share.
#pragma once

#include <benchmark/benchmark.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <string>
#include <vector>

#include "kernels/all_hashes.hpp"
#include "minsalt/detail/scanner.hpp"
#include "minsalt/job.hpp"

namespace minsalt::bench {

/// Its answer is 105,956,003.
inline Job main_job() {
  return {.message = "{salt}.Как ваши дела?", .hash = Hash::md5, .suffix = "00000000"};
}

using test::kHashes;

/// Each hash in its everyday use, from a nine-digit salt, with a condition that is not met soon.
inline Job typical_job(Hash hash) {
  Job job{.message = std::string(24, 'c') + "{salt}", .hash = hash, .zero_bits = 60};
  if (hash == Hash::md5) job = main_job();
  if (hash == Hash::sha1) job.message = "1:20:270105:user@example.org::c2Fs{salt}";
  if (hash == Hash::sha256d) {
    job.message = std::string(76, 'h') + "{salt}";
    job.encoding = Encoding::le32;
    job.digest_order = DigestOrder::little;
  }
  if (hash == Hash::keccak256) {
    job.message = std::string(21, 'd') + "{salt}" + std::string(32, 'i');
    job.encoding = Encoding::be256;
    job.digest_bytes = 20;
  }
  job.from = 200'000'000;
  return job;
}

/// CREATE2, then CREATE3 with `stage_count` 2, or CREATE3 behind a hashed salt with 3.
inline Job make_ethereum_pipeline(std::size_t stage_count) {
  Job job = typical_job(Hash::keccak256);
  if (stage_count == 3) {
    job.message = std::string(20, 'c') + "{salt}";
    job.stages.push_back(
        {Hash::keccak256, std::string(42, 'd') + "{digest}" + std::string(64, 'e')});
  }
  if (stage_count >= 2) job.stages.push_back({Hash::keccak256, "d694{digest:20}01"});
  return job;
}

/// Reports `count` things done in the whole run, as so many a second.
inline void report_rate(benchmark::State& state, std::uint64_t count, const char* name = "hashes") {
  state.counters[name] = {static_cast<double>(count), benchmark::Counter::kIsRate};
}

/// Reports the median of `first`'s time over `second`'s. They take turns, since a shared machine's
/// speed drifts by more than the difference between them.
inline void report_time_ratio(benchmark::State& state, const auto& first, const auto& second) {
  const auto seconds = [](const auto& work) {
    const auto start = std::chrono::steady_clock::now();
    benchmark::DoNotOptimize(work());
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  };
  std::vector<double> ratios;
  while (state.KeepRunning()) ratios.push_back(seconds(first) / seconds(second));
  std::ranges::sort(ratios);
  state.counters["ratio"] = ratios[ratios.size() / 2];
}

/// One core's rate on a job, with its kernel already made.
inline void scan_repeatedly(benchmark::State& state, const Job& job, std::string_view backend) {
  const ValidJob valid(job);
  detail::Scanner kernels(valid, backend);
  detail::ThreadScanner scanner(kernels);
  detail::ScanRequest request{valid.range().first(200'000), kLastSalt};
  std::vector<Hit> hits;
  scanner.scan({request.salts.first(1)}, hits);
  std::uint64_t hashes = 0;
  while (state.KeepRunning()) {
    hits.clear();
    hashes += scanner.scan(request, hits);
    if (job.best && !hits.empty()) request.bound = hits[0].digest;
  }
  report_rate(state, hashes);
}

}  // namespace minsalt::bench
