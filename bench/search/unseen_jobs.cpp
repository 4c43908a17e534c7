// Looks for cliffs: seeded random jobs that nothing was tuned on, each as a share of the rate of
// its hash's typical job. The two are timed in turns, since a shared machine's speed drifts.
#include <chrono>

#include "kernels/random_job.hpp"
#include "minsalt/backends.hpp"
#include "search/jobs.hpp"
#include "search/one_block_job.hpp"

namespace minsalt::bench {
namespace {

class TimedScan {
 public:
  explicit TimedScan(const Job& job) : scanner_(ValidJob(job), backends()[0]) {}

  double fastest() {
    detail::ScanRequest request{scanner_.get_job().range().first(200'000), kLastSalt, bound_};
    std::vector<Hit> hits;
    const auto start = std::chrono::steady_clock::now();
    thread_scanner_.scan(request, hits);
    seconds_ = std::min(
        seconds_, std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
    if (scanner_.get_job().best() && !hits.empty()) bound_ = hits[0].digest;
    return seconds_;
  }

 private:
  detail::Scanner scanner_;
  detail::ThreadScanner thread_scanner_{scanner_};
  std::optional<Digest> bound_;
  double seconds_ = 1e9;
};

void unseen(benchmark::State& state, Hash hash) {
  std::vector<double> shares;
  for (std::uint64_t seed = 0; state.KeepRunning(); ++seed) {
    test::RandomGenerator random(seed * 8 + static_cast<unsigned>(hash));
    TimedScan typical(typical_job(hash));
    TimedScan other(make_one_block_job(random, hash, 1 << 28));
    double share = 0;
    for (int turn = 0; turn < 5; ++turn) share = typical.fastest() / other.fastest();
    shares.push_back(share);
  }
  std::ranges::sort(shares);
  state.counters["worst"] = shares.front();
  state.counters["median"] = shares[shares.size() / 2];
}

// Crypto++ checks every hit, which shows once hits are common.
void dense(benchmark::State& state) {
  Job job = typical_job(Hash::sha256);
  job.zero_bits = state.range(0);
  scan_repeatedly(state, job, backends()[0]);
}
BENCHMARK(dense)->ArgName("zero_bits")->Arg(1)->Arg(4)->Arg(8)->Arg(12)->Arg(60);

void best(benchmark::State& state) {
  Job job = typical_job(Hash::sha256);
  job.zero_bits.reset();
  job.best = true;
  scan_repeatedly(state, job, backends()[0]);
}
BENCHMARK(best);

void long_tail(benchmark::State& state) {
  Job job = typical_job(Hash::sha256);
  job.message.append(static_cast<std::size_t>(64 * state.range(0)), 't');
  scan_repeatedly(state, job, backends()[0]);
  report_rate(state,
              static_cast<std::uint64_t>(state.counters["hashes"] *
                                         static_cast<double>(1 + state.range(0))),
              "blocks");
}
BENCHMARK(long_tail)->ArgName("blocks")->Arg(1)->Arg(10)->Arg(100);

[[maybe_unused]] const bool kUnseenRegistered = [] {
  for (const Hash hash : kHashes) {
    benchmark::RegisterBenchmark(("unseen/" + std::string(name(hash))).c_str(), unseen, hash)
        ->Iterations(60);
  }
  return true;
}();

}  // namespace
}  // namespace minsalt::bench
