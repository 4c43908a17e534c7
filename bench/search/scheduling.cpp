// The time to the main job's answer, by strategy, grain and thread count.
#include <oneapi/tbb/global_control.h>

#include <thread>

#include "minsalt/backends.hpp"
#include "minsalt/find_first.hpp"
#include "minsalt/search.hpp"
#include "search/jobs.hpp"

namespace minsalt::bench {
namespace {

constexpr std::uint64_t kAnswer = 105'956'003;

// Slow settings run only the last `salts` before the answer. `useful` leaves out wasted work.
void run_main_job(benchmark::State& state, const RunOptions& options,
                  std::uint64_t salts = kAnswer) {
  Job job = main_job();
  job.from = kAnswer - std::min(salts, kAnswer);
  std::uint64_t hashes = 0;
  std::uint64_t useful = 0;
  while (state.KeepRunning()) {
    const SearchResult result = search(job, options);
    if (result.hits.at(0).salt != kAnswer) state.SkipWithError("wrong answer");
    hashes += result.hashes;
    useful += kAnswer - job.from + 1;
  }
  report_rate(state, useful, "useful");
  state.counters["wasted"] = static_cast<double>(hashes - useful) / static_cast<double>(useful);
}

// Each step changes one thing: first the scheduling on one Crypto++ hash, then the kernel.
void step(benchmark::State& state, const RunOptions& options) {
  const bool is_cryptopp = options.strategy != Strategy::batched || options.backend == "cryptopp";
  run_main_job(state, options, is_cryptopp ? 1'000'000 : kAnswer);
}

[[maybe_unused]] const bool kStepsRegistered = [] {
  const auto names = backends();
  const auto portable = *std::ranges::find_if(
      names, [](std::string_view name) { return !name.ends_with("-jit") && name != "sha-ni"; });
  for (const auto& [name, options] : std::vector<std::pair<std::string, RunOptions>>{
           {"sequential", {.strategy = Strategy::sequential}},
           {"per_item", {.strategy = Strategy::per_item}},
           {"batched", {.backend = "cryptopp"}},
           {"vectorized", {.backend = std::string(portable)}},
           {"compiled", {}}}) {
    benchmark::RegisterBenchmark(("strategy/" + name).c_str(), step, options)
        ->UseRealTime()
        ->Unit(benchmark::kMillisecond);
  }
  return true;
}();

// What acquiring and completing a range costs one thread, with a scan that does nothing.
void range_overhead(benchmark::State& state) {
  constexpr std::uint64_t kRangeCount = 200'000;
  const auto thread_count = static_cast<unsigned>(state.range(0));
  const RangeScanner scanner = [](Range) { return std::nullopt; };
  double seconds = 0;
  while (state.KeepRunning()) {
    seconds += find_first_by_range({1, kRangeCount}, scanner, {.threads = thread_count, .grain = 1})
                   .seconds;
  }
  state.counters["ns_per_range"] =
      1e9 * seconds * thread_count / static_cast<double>(state.iterations()) / kRangeCount;
}
BENCHMARK(range_overhead)->ArgName("threads")->Arg(1)->Arg(2)->UseRealTime();

// 0 is the automatic grain.
void grain(benchmark::State& state) {
  const auto size = static_cast<std::uint64_t>(state.range(0));
  run_main_job(state, {.grain = size}, size == 0 ? kAnswer : 100'000 * size);
}
BENCHMARK(grain)
    ->Arg(0)
    ->RangeMultiplier(10)
    ->Range(1, 100'000'000)
    ->UseRealTime()
    ->Unit(benchmark::kMillisecond);

void threads(benchmark::State& state) {
  const auto count = static_cast<unsigned>(state.range(0));
  const tbb::global_control allowed(tbb::global_control::max_allowed_parallelism, count);
  run_main_job(state, {.threads = count});
}
BENCHMARK(threads)->RangeMultiplier(2)->Range(1, 128)->UseRealTime()->Unit(benchmark::kMillisecond);

void two_threads_gain(benchmark::State& state) {
  report_time_ratio(
      state, [] { return search(main_job(), {.threads = 1}); },
      [] { return search(main_job(), {.threads = 2}); });
}
BENCHMARK(two_threads_gain)->Iterations(5);

// The most that this machine gives two threads: each searches its own half, and shares nothing.
void two_halves_gain(benchmark::State& state) {
  const auto half = [] {
    Job job = main_job();
    job.from = kAnswer / 2;
    return search(job, {.threads = 1}).hashes;
  };
  report_time_ratio(
      state, [] { return search(main_job(), {.threads = 1}); },
      [&] {
        const std::jthread other(half);
        return half();
      });
}
BENCHMARK(two_halves_gain)->Iterations(5);

}  // namespace
}  // namespace minsalt::bench
