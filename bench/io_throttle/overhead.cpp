// What a task that does nothing costs, by each way into the library.
#include <benchmark/benchmark.h>

#include <minsalt/throttle.hpp>
#include <ranges>
#include <thread>

namespace {

constexpr int kTasks = 200'000;

void nothing(int item) { benchmark::DoNotOptimize(item); }

void measure_overhead(benchmark::State& state, void (*run)(minsalt::Throttle&)) {
  minsalt::Throttle throttle(static_cast<int>(state.range(0)));
  for ([[maybe_unused]] auto _ : state) {
    run(throttle);
    throttle.drain();
  }
  state.counters["per_task"] = {
      kTasks, benchmark::Counter::kIsIterationInvariantRate | benchmark::Counter::kInvert};
}

void overhead_for_each(benchmark::State& state) {
  measure_overhead(state, [](minsalt::Throttle& throttle) {
    throttle.for_each(std::views::iota(0, kTasks), nothing);
  });
}

void overhead_submit(benchmark::State& state) {
  measure_overhead(state, [](minsalt::Throttle& throttle) {
    for (int i = 0; i < kTasks; ++i) throttle.submit([i] { nothing(i); });
  });
}

void overhead_submit_coroutine(benchmark::State& state) {
  measure_overhead(state, [](minsalt::Throttle& throttle) {
    for (int i = 0; i < kTasks; ++i) throttle.submit([]() -> minsalt::Task<> { co_return; });
  });
}

void overhead_map(benchmark::State& state) {
  measure_overhead(state, [](minsalt::Throttle& throttle) {
    for (auto&& result : throttle.map(std::views::iota(0, kTasks), nothing)) result.get();
  });
}

void at_limits(benchmark::internal::Benchmark* run) {
  run->ArgsProduct({{1, 8, 64, minsalt::kAdaptive}})->UseRealTime()->Unit(benchmark::kMillisecond);
}

BENCHMARK(overhead_for_each)->Apply(at_limits);
BENCHMARK(overhead_submit)->Apply(at_limits);
BENCHMARK(overhead_submit_coroutine)->Apply(at_limits);
BENCHMARK(overhead_map)->Apply(at_limits);

/// Five rounds of calls that each block for 200 ms. The time includes starting the threads.
void blocked_calls(benchmark::State& state) {
  const int limit = static_cast<int>(state.range(0));
  for ([[maybe_unused]] auto _ : state) {
    minsalt::Throttle(limit).for_each(std::views::iota(0, 5 * limit), [](int) {
      std::this_thread::sleep_for(std::chrono::milliseconds(200));
    });
  }
}
BENCHMARK(blocked_calls)->Arg(1000)->Iterations(1)->UseRealTime()->Unit(benchmark::kSecond);

void overhead_fan_out_of_three(benchmark::State& state) {
  const auto call = [] { return 1; };
  for ([[maybe_unused]] auto _ : state)
    benchmark::DoNotOptimize(minsalt::fan_out(call, call, call));
}
BENCHMARK(overhead_fan_out_of_three)->UseRealTime()->Unit(benchmark::kMicrosecond);

}  // namespace
