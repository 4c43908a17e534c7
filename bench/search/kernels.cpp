// Every hash on every back end, the cost of compiling, and the processor's own limit.
#include "compiler/plan.hpp"
#include "layout/prefilter.hpp"
#include "scan/backend.hpp"
#include "search/jobs.hpp"

namespace minsalt::bench {
namespace {

using detail::Backend;

void kernel(benchmark::State& state, const Backend& backend, Hash hash) {
  const Job job = typical_job(hash);
  scan_repeatedly(state, job, backend.name);
  if (backend.emitter == nullptr) return;
  const ValidJob valid(job);
  const detail::ParsedJob& parsed = valid.parsed();
  const detail::Plan plan = make_plan({parsed, hash_leading_blocks(parsed), job.from},
                                      choose_prefilter_words(parsed), backend.emitter->machine);
  state.counters["operations"] = static_cast<double>(plan.operations());
  state.counters["lanes"] = static_cast<double>(plan.shape.lanes);
  state.counters["chains"] = static_cast<double>(plan.shape.chains);
}

// The ratio is the pipeline's rate over plain CREATE2's.
void pipeline(benchmark::State& state, const Backend& backend, std::size_t stage_count) {
  const ValidJob plain_job(make_ethereum_pipeline(1));
  detail::Scanner plain_kernels(plain_job, backend.name);
  detail::Scanner staged_kernels(ValidJob(make_ethereum_pipeline(stage_count)), backend.name);
  detail::ThreadScanner plain(plain_kernels);
  detail::ThreadScanner staged(staged_kernels);
  const detail::ScanRequest request{plain_job.range().first(50'000), kLastSalt};
  std::vector<Hit> hits;
  report_time_ratio(
      state, [&] { return plain.scan(request, hits); }, [&] { return staged.scan(request, hits); });
}

// From the trace to the end of the self-test.
void compile(benchmark::State& state, const Backend& backend, Hash hash) {
  const ValidJob job(typical_job(hash));
  std::vector<Hit> hits;
  while (state.KeepRunning()) {
    detail::Scanner scanner(job, backend.name);
    detail::ThreadScanner(scanner).scan({job.range().first(1)}, hits);
  }
}

// Additions that wait for nothing: no kernel can issue faster.
void issue_limit(benchmark::State& state, const Backend& backend) {
  constexpr std::size_t kLength = 240;
  constexpr std::size_t kTimes = 10'000;
  detail::Listing listing;
  for (std::size_t i = 0; i < kLength; ++i) {
    const detail::Operand sum{detail::Operand::Kind::reg, i % 15};
    listing.instructions.push_back({detail::Op::add, sum, {sum, {detail::Operand::Kind::reg, 15}}});
  }
  const auto routine = backend.emitter->emit(listing);
  while (state.KeepRunning()) routine->run({.times = kTimes});
  report_rate(state, static_cast<std::uint64_t>(state.iterations()) * kLength * kTimes, "issued");
}

[[maybe_unused]] const bool kKernelsRegistered = [] {
  for (const Backend& backend : detail::processor_backends()) {
    const std::string label(backend.name);
    if (backend.emitter)
      benchmark::RegisterBenchmark(("issue_limit/" + label).c_str(), issue_limit, backend);
    for (const std::size_t count : {2U, 3U}) {
      if (backend.sha256_only) break;
      benchmark::RegisterBenchmark(("pipeline/" + label + "/" + std::to_string(count)).c_str(),
                                   pipeline, backend, count);
    }
    for (const Hash hash : kHashes) {
      if (choose_backend(detail::processor_backends(), label, ValidJob(typical_job(hash)).parsed())
              .name != label)
        continue;
      const std::string suffix = label + "/" + std::string(name(hash));
      benchmark::RegisterBenchmark(("kernel/" + suffix).c_str(), kernel, backend, hash);
      if (backend.emitter == nullptr) continue;
      benchmark::RegisterBenchmark(("compile/" + suffix).c_str(), compile, backend, hash)
          ->Unit(benchmark::kMillisecond);
    }
  }
  return true;
}();

}  // namespace
}  // namespace minsalt::bench
