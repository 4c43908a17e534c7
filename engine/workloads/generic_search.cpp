// The user's own predicate or score as a workload.
#include <format>
#include <stdexcept>

#include "minsalt/checkpoint.hpp"
#include "minsalt/detail/fingerprint.hpp"
#include "minsalt/detail/ordered_search.hpp"

namespace minsalt {
namespace detail {
namespace {

void check_find_job(const FindJob& job, const RunOptions& options) {
  const auto require = [](bool condition, const char* message) {
    if (!condition) throw std::invalid_argument(message);
  };
  if (job.range.from > job.range.to) {
    throw std::invalid_argument(
        std::format("range.from {} exceeds range.to {}", job.range.from, job.range.to));
  }
  if (job.count < 1 || job.count > kMaxCount) {
    throw std::invalid_argument(
        std::format("invalid count {}: expected an integer from 1 to {}", job.count, kMaxCount));
  }
  require(!job.scanner != !job.scorer, "expected exactly one of scanner and scorer");
  require(!job.scorer || job.count == 1, "invalid count: expected 1 with a scorer");
  require(options.strategy == Strategy::batched,
          "invalid strategy: a FindJob requires Strategy::batched");
  require(options.backend.empty(), "invalid backend: a FindJob uses no kernel back end");
  require(options.devices == "cpu" || options.devices == "auto",
          "invalid devices: a FindJob requires cpu or auto");
  require(!options.on_hits, "invalid on_hits: a FindJob calls on_values");
  check_thread_count(options.threads);
}

// The part's least match, or its lowest score.
std::optional<ScoredValue> scan_part(const FindJob& job, Range part) {
  const auto match =
      job.scorer ? job.scorer(part)
                 : job.scanner(part).transform([](std::uint64_t n) { return ScoredValue{n}; });
  if (match && (match->value < part.from || match->value > part.to)) {
    throw std::invalid_argument(std::format("{} returned {}, outside its range of {} to {}",
                                            job.scorer ? "scorer" : "scanner", match->value,
                                            part.from, part.to));
  }
  return match;
}

std::uint64_t scan_request(const FindJob& job, const RangeRequest<ScoredValue>& request,
                           std::vector<ScoredValue>& matches) {
  Range rest = request.range;
  while (const auto match = scan_part(job, rest)) {
    if (!request.bound || match->score < request.bound->score) matches.push_back(*match);
    if (request.is_minimizing) break;
    if (matches.size() == request.max_match_count || match->value == rest.to) {
      return match->value - request.range.from + 1;
    }
    rest.from = match->value + 1;
  }
  return request.range.to - request.range.from + 1;
}

}  // namespace

Workload<ScoredValue> make_workload(const FindJob& job, const RunOptions& options) {
  check_find_job(job, options);
  const bool is_minimizing = job.scorer != nullptr;
  return {.goal = {job.range, job.count, is_minimizing},
          .make_scan_function =
              [&job](const WarningSink&) { return std::bind_front(scan_request, std::cref(job)); },
          .evaluate = [&job](std::uint64_t n) { return scan_part(job, {n, n}); },
          // Stored files hold it. A salt search's canonical form starts with a digit.
          .get_fingerprint =
              [&job, is_minimizing] {
                const auto& [range, count, scanner, scorer, name] = job;
                return fingerprint(std::format("find,{},{},{},{:d},{}", range.from, range.to, count,
                                               is_minimizing, name));
              },
          .missing_name_field = job.name.empty() ? "name" : ""};
}

}  // namespace detail

FindResult find(const FindJob& job, const RunOptions& options) {
  return detail::run_search(detail::make_workload(job, options), options);
}

FindResult find_with_checkpoint(const FindJob& job, const CheckpointOptions& checkpoint,
                                const RunOptions& options) {
  return detail::run_search(detail::make_workload(job, options), options, &checkpoint);
}

FindResult find_first_by_range(Range range, const RangeScanner& scanner,
                               const RunOptions& options) {
  return find({.range = range, .scanner = [&](Range part) { return scanner(part); }}, options);
}

}  // namespace minsalt
