// How soon a short search answers, and how soon a long one stops.
#include <chrono>
#include <thread>

#include "minsalt/formats.hpp"
#include "minsalt/run_options.hpp"
#include "minsalt/search.hpp"
#include "search/jobs.hpp"

namespace minsalt::bench {
namespace {

// From the Job to the result, with the one hit at the given salt.
void short_search(benchmark::State& state, Hash hash) {
  Job job{.message = "challenge-7f3a:{salt}", .hash = hash};
  job.prefix =
      ValidJob(job).hash(static_cast<std::uint64_t>(state.range(0))).digest.hex().substr(0, 10);
  while (state.KeepRunning()) benchmark::DoNotOptimize(search(job));
}
BENCHMARK_CAPTURE(short_search, md5, Hash::md5)
    ->Arg(999)
    ->Unit(benchmark::kMicrosecond)
    ->UseRealTime();
BENCHMARK_CAPTURE(short_search, keccak256, Hash::keccak256)
    ->Arg(999)
    ->Unit(benchmark::kMicrosecond)
    ->UseRealTime();
BENCHMARK_CAPTURE(short_search, sha256, Hash::sha256)
    ->Arg(0)
    ->Arg(999)
    ->Arg(99'999)
    ->Arg(9'999'999)
    ->Unit(benchmark::kMicrosecond)
    ->UseRealTime();

// The overhead of passing options by name, as the bindings do. The first salt is a hit.
void tiny_search(benchmark::State& state, bool is_by_name) {
  const Format& format = get_format("search");
  while (state.KeepRunning()) {
    if (!is_by_name) {
      benchmark::DoNotOptimize(
          search(Job{.message = "challenge-7f3a:{salt}", .hash = Hash::md5, .zero_bits = 0}));
      continue;
    }
    OptionValues values;
    values.add(*find_option(format, "template"), "challenge-7f3a:{salt}");
    values.add(*find_option(format, "hash"), "md5");
    values.add(*find_option(format, "zero_bits"), "0");
    const PreparedJob prepared = prepare_job(format, values);
    benchmark::DoNotOptimize(search(prepared, ValidJob(prepared.job), parse_run_settings(values)));
  }
}
BENCHMARK_CAPTURE(tiny_search, job, false)->Unit(benchmark::kMicrosecond)->UseRealTime();
BENCHMARK_CAPTURE(tiny_search, by_name, true)->Unit(benchmark::kMicrosecond)->UseRealTime();

// The stops fall at moments from 1 to 40 ms, so some land in a compile.
void stop(benchmark::State& state) {
  using Clock = std::chrono::steady_clock;
  double longest = 0;
  for (int delay = 1; state.KeepRunning(); ++delay) {
    std::jthread searcher([](const std::stop_token& token) {
      search(typical_job(Hash::keccak256), {.stop = token});
    });
    std::this_thread::sleep_for(std::chrono::milliseconds(delay));
    const auto asked = Clock::now();
    searcher.request_stop();
    searcher.join();
    const double seconds = std::chrono::duration<double>(Clock::now() - asked).count();
    state.SetIterationTime(seconds);
    longest = std::max(longest, seconds);
  }
  state.counters["longest_ms"] = longest * 1e3;
}
BENCHMARK(stop)->Iterations(40)->UseManualTime()->Unit(benchmark::kMillisecond);

}  // namespace
}  // namespace minsalt::bench
