// The classic experiment, in real time: 100 blocking calls that each take 100 + c² ms with c in
// flight.
#include <benchmark/benchmark.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>

#include <atomic>
#include <minsalt/throttle.hpp>
#include <ranges>
#include <thread>

namespace {

constexpr int kClassicCalls = 100;

void call_server(int) {
  static std::atomic<int> in_flight = 0;
  const int calls = ++in_flight;
  std::this_thread::sleep_for(std::chrono::milliseconds(100 + calls * calls));
  --in_flight;
}

void run_classic(benchmark::State& state, int limit) {
  for ([[maybe_unused]] auto _ : state) {
    minsalt::Throttle(limit).for_each(std::views::iota(0, kClassicCalls), call_server);
  }
}

void classic_limit(benchmark::State& state) {
  run_classic(state, static_cast<int>(state.range(0)));
}
void classic_adaptive(benchmark::State& state) { run_classic(state, minsalt::kAdaptive); }
void classic_unlimited(benchmark::State& state) { run_classic(state, minsalt::kNoLimit); }

void classic_two_cores(benchmark::State& state) {
  for ([[maybe_unused]] auto _ : state) {
    tbb::task_arena(2).execute([] { tbb::parallel_for(0, kClassicCalls, call_server); });
  }
}

void in_seconds(benchmark::internal::Benchmark* run) {
  run->Iterations(1)->UseRealTime()->Unit(benchmark::kSecond);
}

BENCHMARK(classic_unlimited)->Apply(in_seconds);
BENCHMARK(classic_two_cores)->Apply(in_seconds);
BENCHMARK(classic_limit)->ArgsProduct({{3, 5, 8, 10, 12, 16, 25, 50}})->Apply(in_seconds);
BENCHMARK(classic_adaptive)->Apply(in_seconds);

}  // namespace
