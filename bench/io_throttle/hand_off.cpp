#include <benchmark/benchmark.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>

#include <minsalt/hand_off.hpp>
#include <thread>

namespace {

/// One compute thread has three tasks: two that sleep 4 s, and one that computes for 3 s.
void hand_off_two_sleeps(benchmark::State& state) {
  using namespace std::chrono_literals;
  const auto task = [](int number) {
    if (number < 2) {
      minsalt::hand_off([] { std::this_thread::sleep_for(4s); });
      return;
    }
    const auto end = std::chrono::steady_clock::now() + 3s;
    while (std::chrono::steady_clock::now() < end) benchmark::ClobberMemory();
  };
  for ([[maybe_unused]] auto _ : state) {
    tbb::task_arena(1).execute([&] { tbb::parallel_for(0, 3, task, tbb::simple_partitioner()); });
  }
}
BENCHMARK(hand_off_two_sleeps)->Iterations(1)->UseRealTime()->Unit(benchmark::kSecond);

}  // namespace
