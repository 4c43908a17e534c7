#include "async_search.hpp"

#include <algorithm>
#include <utility>

namespace minsalt::bindings {
namespace {

// Long enough that moving to another thread costs little in comparison.
constexpr auto kCallerDuration = std::chrono::milliseconds(5);
constexpr auto kSnapshotInterval = std::chrono::milliseconds(25);

}  // namespace

AsyncSearch::AsyncSearch(const Request& request)
    : prepared_(prepare_job(*request.format, request.values)),
      job_(prepared_.job),
      settings_(parse_run_settings(request.values)),
      progress_{.next = job_.range().from} {
  settings_.run.on_warning = [this](std::string_view text) {
    if (!std::ranges::contains(warnings_, text)) warnings_.emplace_back(text);
  };
  // A disk, a driver or a child process could block the caller for much longer.
  const bool is_cpu_only =
      !settings_.checkpoint && settings_.run.devices == "cpu" && !prepared_.apply_result;
  if (is_cpu_only && run_on_caller()) return;
  thread_ = std::jthread([this] { run_in_background(); });
}

// Returns whether the search has ended.
bool AsyncSearch::run_on_caller() {
  const auto limit = std::chrono::steady_clock::now() + kCallerDuration;
  const auto deadline = settings_.run.deadline;
  settings_.run.deadline = std::min(limit, deadline.value_or(limit));
  SearchResult result = search(prepared_, job_, settings_);
  if (result.status != Status::stopped || settings_.run.deadline == deadline) {
    publish_outcome(std::move(result));
    return true;
  }
  settings_.run.deadline = deadline;
  // With hits, the search starts again: that costs 5 ms, and spares a second way to merge them.
  if (result.hits.empty()) prepared_.job.from = *result.next;
  progress_ = {prepared_.job.from, result.hashes, result.seconds};
  initial_result_ = std::move(result);
  return false;
}

void AsyncSearch::run_in_background() {
  try {
    settings_.run.stop = stop_.get_token();
    settings_.run.progress_interval = kSnapshotInterval;
    settings_.run.on_progress = [this](const Progress& progress) {
      const std::scoped_lock lock(mutex_);
      progress_ = {progress.next, initial_result_.hashes + progress.tried,
                   initial_result_.seconds + progress.seconds, progress.found};
    };
    try {
      const bool is_resumed = prepared_.job.from > job_.range().from;
      publish_outcome(search(prepared_, is_resumed ? ValidJob(prepared_.job) : job_, settings_));
    } catch (const RunError<SearchResult>& error) {
      publish_outcome(error.get_result(), std::current_exception());
    }
  } catch (...) {
    publish_outcome(std::nullopt, std::current_exception());
  }
}

void AsyncSearch::add_initial_statistics(SearchResult& result) const {
  result.hashes += initial_result_.hashes;
  result.seconds += initial_result_.seconds;
  for (DeviceUsage& device : result.devices) {
    if (device.id == "cpu") device.hashes += initial_result_.hashes;
  }
}

void AsyncSearch::publish_outcome(std::optional<SearchResult> result, std::exception_ptr error) {
  Outcome outcome{.error = std::move(error)};
  if (result) {
    add_initial_statistics(*result);
    outcome.result = std::make_shared<JobResult>(job_, std::move(prepared_.output),
                                                 std::move(*result), std::move(warnings_));
  }
  const std::scoped_lock lock(mutex_);
  outcome_ = std::move(outcome);
  ended_.notify_all();
}

std::optional<Outcome> AsyncSearch::wait_for(std::chrono::nanoseconds timeout) {
  std::unique_lock lock(mutex_);
  if (!outcome_) ended_.wait_for(lock, timeout, [this] { return outcome_.has_value(); });
  return outcome_;
}

Progress AsyncSearch::get_progress() {
  const std::scoped_lock lock(mutex_);
  if (!outcome_ || !outcome_->result) return progress_;
  return to_progress(outcome_->result->search);
}

}  // namespace minsalt::bindings
