// Salt search as a workload.
#include <exception>
#include <memory>
#include <stdexcept>

#include "gpu/device_pool.hpp"
#include "minsalt/checkpoint.hpp"
#include "minsalt/detail/fingerprint.hpp"
#include "minsalt/detail/ordered_search.hpp"
#include "minsalt/detail/scanner.hpp"
#include "minsalt/parse.hpp"
#include "minsalt/score.hpp"
#include "scheduling/arena.hpp"

namespace minsalt {
namespace detail {
namespace {

ScanRequest to_scan_request(const RangeRequest<Hit>& request) {
  return {request.range, request.max_match_count,
          request.bound ? std::optional(request.bound->digest) : std::nullopt};
}

template <Score kScore>
bool is_better_hit(const Hit& hit, const Hit& other) {
  return is_better(kScore, hit.digest, other.digest);
}

ScoreOrder<Hit> make_score_order(const ValidJob& job) {
  return {job.get_score() == Score::lowest ? is_better_hit<Score::lowest>
                                           : is_better_hit<Score::zero_bytes>,
          Hit{.digest = job.get_optimum()}};
}

// The per-item baseline: one thread spawns a task for each salt, all threads run them, and their
// outcomes are read in order.
ScanFunction<Hit> make_per_item_scan(const ValidJob& job, unsigned threads) {
  struct SaltOutcome {
    std::vector<Hit> hits;
    std::exception_ptr error;
  };
  return [job, arena = std::make_unique<Arena>(threads)](const RangeRequest<Hit>& request,
                                                         std::vector<Hit>& hits) {
    const ScanRequest chunk = to_scan_request(request);
    std::vector<SaltOutcome> outcomes(chunk.salts.to - chunk.salts.from + 1);
    arena->run_task_for_each(chunk.salts, [&](std::uint64_t salt) {
      SaltOutcome& outcome = outcomes[salt - chunk.salts.from];
      try {
        scan_with_reference(job, {{salt, salt}, 1, chunk.bound}, outcome.hits);
      } catch (...) {
        outcome.error = std::current_exception();
      }
    });
    for (const SaltOutcome& outcome : outcomes) {
      if (hits.size() == chunk.max_hit_count) break;
      if (outcome.error) std::rethrow_exception(outcome.error);
      if (job.best() && !hits.empty() && !outcome.hits.empty()) {
        if (is_better(job.get_score(), outcome.hits[0].digest, hits[0].digest)) hits = outcome.hits;
      } else {
        hits.append_range(outcome.hits);
      }
    }
    return outcomes.size();
  };
}

std::string_view get_backend_name(const Scanner& scanner, const SearchResult& result) {
  if (result.hashes == 0 && result.status != Status::stopped) return "checkpoint";
  if (result.devices.empty()) return "none";
  const std::string& id = std::ranges::max_element(result.devices, {}, &DeviceUsage::hashes)->id;
  if (id == "cpu") return scanner.get_backend();
  return id.contains("cuda:") ? "cuda" : "opencl";
}

}  // namespace

Workload<Hit> make_workload(const ValidJob& job, const RunOptions& options, DeviceShare share) {
  if (!job.has_condition() && !job.best()) {
    throw std::invalid_argument(
        "missing condition: specify --prefix, --suffix, --pattern, --zero-bits, --zero-bytes, "
        "--mask, --below or --best");
  }
  const bool is_batched = options.strategy == Strategy::batched;
  if (!is_batched && !options.backend.empty()) {
    throw std::invalid_argument("--backend " + quote(options.backend) +
                                " requires --strategy batched; the baselines use Crypto++");
  }
  if (options.on_values) throw std::invalid_argument("on_values: a salt search calls on_hits");
  check_thread_count(options.threads);

  // `annotate_result` owns the scanner, so that the other closures are small enough to be stored
  // without an allocation.
  auto owner = std::make_shared<Scanner>(job, is_batched ? options.backend : kReferenceBackend);
  Scanner* scanner = owner.get();
  const bool is_per_item = options.strategy == Strategy::per_item;
  Workload<Hit> workload{
      .goal = {job.range(), job.count(), job.best()},
      .score_order = make_score_order(job),
      .make_scan_function = [scanner, is_per_item,
                             threads = options.threads](WarningSink warn) -> ScanFunction<Hit> {
        if (is_per_item) return make_per_item_scan(scanner->get_job(), threads);
        return [thread_scanner = ThreadScanner(*scanner, std::move(warn))](
                   const RangeRequest<Hit>& request, std::vector<Hit>& hits) mutable {
          return thread_scanner.scan(to_scan_request(request), hits);
        };
      },
      .evaluate =
          [scanner](std::uint64_t salt) {
            const Hit hit = scanner->get_job().hash(salt);
            return scanner->get_job().accepts(hit) ? std::optional(hit) : std::nullopt;
          },
      .get_fingerprint = [scanner] { return fingerprint(scanner->get_job()); },
      .missing_name_field = job.has_unnamed_filter() ? "filter_name" : "",
      .annotate_result =
          [owner = std::move(owner)](SearchResult& result) {
            result.backend = get_backend_name(*owner, result);
          },
      .min_chunk_size = is_per_item ? 64 : scanner->get_min_chunk_size(),
      .starts_on_caller = true,
      .is_sequential = !is_batched};
  if (options.devices == "cpu") return workload;
  DeviceSelection selection = select_devices(options, share);
  workload.uses_cpu = selection.uses_cpu;
  if (selection.is_automatic || !selection.uses_cpu || !selection.device_ids.empty()) {
    workload.run_devices =
        std::bind_front(&DevicePool::run, std::make_shared<DevicePool>(job, std::move(selection)));
  }
  return workload;
}

}  // namespace detail

SearchResult search(const Job& job, const RunOptions& options) {
  return search(ValidJob(job), options);
}

SearchResult search(const ValidJob& job, const RunOptions& options) {
  return detail::run_search(detail::make_workload(job, options), options);
}

SearchResult search_with_checkpoint(const Job& job, const CheckpointOptions& checkpoint,
                                    const RunOptions& options) {
  return detail::run_search(detail::make_workload(ValidJob(job), options), options, &checkpoint);
}

}  // namespace minsalt
