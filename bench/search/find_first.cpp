// A user's own predicate: find_first beside a plain loop and the standard parallel algorithm.
#include "minsalt/find_first.hpp"

#include <algorithm>
#include <execution>
#include <ranges>

#include "search/jobs.hpp"

namespace minsalt::bench {
namespace {

// A nanosecond or so for each round. It matches only at `answer`, but the compiler cannot know.
template <int kRounds>
struct Mixer {
  static std::uint64_t mix(std::uint64_t n) {
    for (int i = 0; i < kRounds; ++i) n = (n ^ n >> 31) * 0x9e37'79b9'7f4a'7c15 + 1;
    return n;
  }
  bool operator()(std::uint64_t n) const { return mix(n) == wanted; }

  std::uint64_t answer = 50'000'000 / kRounds;
  std::uint64_t wanted = mix(answer);
};

// Each searches up to ten times the answer, and reports its time over a plain loop's. The argument
// is find_first's thread count, or -1 for the standard algorithm.
template <int kRounds>
void predicate(benchmark::State& state) {
  Mixer<kRounds> mixer;
  benchmark::DoNotOptimize(mixer);
  const std::uint64_t end = 10 * mixer.answer;
  const auto plain_loop = [&] {
    std::uint64_t n = 0;
    while (n < end && !mixer(n)) ++n;
    return n;
  };
  const auto find = [&]() -> std::uint64_t {
    if (state.range(0) >= 0)
      return *find_first({0, end}, mixer, {.threads = static_cast<unsigned>(state.range(0))}).value;
    const auto numbers = std::views::iota(0U, static_cast<unsigned>(end));
    return *std::find_if(std::execution::par, numbers.begin(), numbers.end(), mixer);
  };
  if (find() != mixer.answer) state.SkipWithError("wrong answer");
  report_time_ratio(state, find, plain_loop);
}
BENCHMARK(predicate<1>)->Arg(1)->Arg(2)->Arg(-1)->Iterations(3);
BENCHMARK(predicate<500'000>)->Arg(1)->Arg(2)->Arg(-1)->Iterations(3);

}  // namespace
}  // namespace minsalt::bench
