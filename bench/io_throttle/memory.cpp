// The peak resident size of the whole process, so these come first in the program.
#include <benchmark/benchmark.h>
#include <malloc.h>

#include <fstream>
#include <minsalt/throttle.hpp>
#include <ranges>
#include <string>

namespace {

double megabytes(const std::string& field) {
  std::ifstream status("/proc/self/status");
  for (std::string word; status >> word && word != field;) {
  }
  double kibibytes = 0;
  status >> kibibytes;
  return kibibytes * 1024 / 1e6;
}

void measure_memory(benchmark::State& state, void (*run)(int count)) {
  malloc_trim(0);
  std::ofstream("/proc/self/clear_refs") << "5";  // Resets the peak.
  const double before = megabytes("VmRSS:");
  for ([[maybe_unused]] auto _ : state) run(static_cast<int>(state.range(0)));
  state.counters["peak_MB"] = megabytes("VmHWM:");
  state.counters["added_MB"] = megabytes("VmHWM:") - before;
}

void memory_sleeping_coroutines(benchmark::State& state) {
  measure_memory(state, [](int count) {
    minsalt::Group group;
    for (int i = 0; i < count; ++i) {
      group.start(
          []() -> minsalt::Task<> { co_await minsalt::sleep_for(std::chrono::seconds(2)); });
    }
    group.wait();
  });
}

void memory_streamed_inputs(benchmark::State& state) {
  measure_memory(state, [](int count) {
    minsalt::Throttle throttle(8);
    const auto make = [](int) { return std::string(200, 'x'); };
    for (auto&& result : throttle.map(std::views::iota(0, count), make))
      benchmark::DoNotOptimize(result.get());
  });
}

void once(benchmark::internal::Benchmark* run) {
  run->Iterations(1)->UseRealTime()->Unit(benchmark::kSecond);
}

BENCHMARK(memory_sleeping_coroutines)->Arg(100'000)->Apply(once);
BENCHMARK(memory_streamed_inputs)->Arg(100'000)->Arg(1'000'000)->Arg(10'000'000)->Apply(once);

}  // namespace
