// Salt search on every core, alone and beside 64 blocked calls.
#include <benchmark/benchmark.h>

#include <algorithm>
#include <minsalt/search.hpp>
#include <minsalt/throttle.hpp>
#include <thread>
#include <vector>

namespace {

double search_rate() {
  const auto result = minsalt::search(
      {.message = "blocked {salt}", .zero_bits = 128},
      {.deadline = std::chrono::steady_clock::now() + std::chrono::milliseconds(100)});
  return static_cast<double>(result.hashes) / result.seconds;
}

/// Each call blocks for the argument's milliseconds, and is then replaced by the next.
void search_beside_64_blocked_calls(benchmark::State& state) {
  const std::chrono::milliseconds length(state.range(0));
  std::vector<double> shares;
  for ([[maybe_unused]] auto _ : state) {
    const double alone = search_rate();
    minsalt::Throttle throttle(64);
    for (int i = 0; i < 1024; ++i)
      throttle.submit([length] { std::this_thread::sleep_for(length); });
    shares.push_back(search_rate() / alone);
    throttle.cancel();
  }
  std::ranges::sort(shares);
  state.counters["median_share"] = shares[shares.size() / 2];
}
BENCHMARK(search_beside_64_blocked_calls)
    ->Arg(20)
    ->Arg(120)
    ->Iterations(31)
    ->UseRealTime()
    ->Unit(benchmark::kSecond);

}  // namespace
