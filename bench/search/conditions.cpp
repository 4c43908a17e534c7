// What each kind of condition costs on one core.
#include "scan/backend.hpp"
#include "search/condition_jobs.hpp"

namespace minsalt::bench {
namespace {

// The ratio is the rate under the condition over plain CREATE2's.
void compare_condition(benchmark::State& state, std::string_view backend,
                       const ConditionCase& condition) {
  const ValidJob plain_job(typical_job(Hash::keccak256));
  const ValidJob job(condition.apply());
  detail::Scanner plain_kernels(plain_job, backend);
  detail::Scanner kernels(job, backend);
  detail::ThreadScanner plain_scanner(plain_kernels);
  detail::ThreadScanner scanner(kernels);
  // Each turn takes new salts, since repeated lookups would stay in the caches.
  detail::ScanRequest request{plain_job.range().first(50'000), kLastSalt};
  std::vector<Hit> hits;
  const auto scan_plain = [&] {
    hits.clear();
    return plain_scanner.scan({request.salts, kLastSalt}, hits);
  };
  const auto scan_condition = [&] {
    hits.clear();
    const std::uint64_t count = scanner.scan(request, hits);
    if (job.best() && !hits.empty()) request.bound = hits[0].digest;
    request.salts = {request.salts.from + count, request.salts.to + count};
    return count;
  };
  report_time_ratio(state, scan_plain, scan_condition);
}

// From the job to the end of the first scan.
void start_condition(benchmark::State& state, const ConditionCase& condition) {
  const Job job = condition.apply();
  while (state.KeepRunning()) {
    const ValidJob valid(job);
    detail::Scanner scanner(valid, "");
    std::vector<Hit> hits;
    detail::ThreadScanner(scanner).scan({valid.range().first(1)}, hits);
  }
}

[[maybe_unused]] const bool kConditionsRegistered = [] {
  const detail::Backend best = choose_backend(detail::processor_backends(), "",
                                              ValidJob(typical_job(Hash::keccak256)).parsed());
  for (const ConditionCase& condition : kConditionCases) {
    const std::string name(condition.name);
    for (const detail::Backend& backend : detail::processor_backends()) {
      if (backend.name != best.name && backend.name != best.portable_name) continue;
      benchmark::RegisterBenchmark(("condition/" + std::string(backend.name) + "/" + name).c_str(),
                                   compare_condition, backend.name, condition)
          ->Iterations(60);
    }
    benchmark::RegisterBenchmark(("condition_start/" + name).c_str(), start_condition, condition)
        ->Unit(benchmark::kMillisecond);
  }
  return true;
}();

}  // namespace
}  // namespace minsalt::bench
