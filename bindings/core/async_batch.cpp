#include "async_batch.hpp"

#include <algorithm>
#include <format>
#include <stdexcept>
#include <utility>

#include "minsalt/run_options.hpp"

namespace minsalt::bindings {
namespace {

// A batch does not signal that it has halted.
constexpr std::chrono::nanoseconds kHaltPollInterval = std::chrono::milliseconds(10);

bool is_run_option(std::string_view name) {
  return std::ranges::contains(get_run_options(), name, &Option::name);
}

PreparedJob prepare_batch_job(const Request& request) {
  if (request.format->uses_working_directory) {
    throw std::invalid_argument(
        std::format("the format {} is not supported in a batch", request.format->name));
  }
  for (const auto& [name, value] : request.values.get_entries()) {
    if (!is_run_option(name)) continue;
    throw std::invalid_argument(std::format("--{} is not an option of one job in a batch", name));
  }
  return prepare_job(*request.format, request.values);
}

}  // namespace

AsyncBatch::AsyncBatch(const Request& settings) : batch_(make_batch_options(settings)) {}

BatchOptions AsyncBatch::make_batch_options(const Request& settings) {
  for (const auto& [name, value] : settings.values.get_entries()) {
    if (is_run_option(name) && name != "checkpoint") continue;
    throw std::invalid_argument(std::format("--{} is not an option of a batch", name));
  }
  BatchOptions options = parse_batch_options(settings.values);
  options.stop = stop_.get_token();
  options.computes_fingerprints = false;
  options.on_results = [this](std::span<const BatchResult> results) {
    std::vector<FinishedJob> copies;
    copies.reserve(results.size());
    for (const BatchResult& result : results) copies.emplace_back(result.search, result.valid_job);
    const std::scoped_lock lock(mutex_);
    std::ranges::move(copies, std::back_inserter(delivered_results_));
    results_delivered_.notify_one();
  };
  options.on_warning = [this](std::string_view text) {
    const std::scoped_lock lock(mutex_);
    delivered_warnings_.emplace_back(text);
  };
  return options;
}

void AsyncBatch::push_job(const Request& request) {
  PreparedJob prepared;
  try {
    prepared = prepare_batch_job(request);
  } catch (const std::exception&) {
    push_error(std::current_exception());
    return;
  }
  if (is_finished_) return;
  jobs_.emplace_back(std::move(prepared.output), std::move(prepared.warnings));
  batch_.push({std::move(prepared.job)});
}

void AsyncBatch::push_error(std::exception_ptr error) {
  if (is_finished_) return;
  jobs_.push_back({.error = std::move(error)});
  batch_.push({std::unexpected("invalid job")});
}

void AsyncBatch::receive_results(std::chrono::nanoseconds timeout) {
  std::unique_lock lock(mutex_);
  for (; timeout.count() > 0 && !batch_.halted(); timeout -= kHaltPollInterval) {
    const auto has_results = [this] { return !delivered_results_.empty(); };
    if (results_delivered_.wait_for(lock, std::min(timeout, kHaltPollInterval), has_results)) break;
  }
  if (delivered_results_.empty() && batch_.halted()) {
    lock.unlock();
    is_finished_ = true;
    auto jobs = std::exchange(jobs_, {});
    batch_.finish();
    lock.lock();
    jobs.resize(delivered_results_.size());
    jobs_ = std::move(jobs);
  }
  if (delivered_results_.empty()) return;
  received_results_.swap(delivered_results_);
  jobs_.front().warnings.append_range(std::exchange(delivered_warnings_, {}));
}

std::optional<Outcome> AsyncBatch::pop(std::chrono::nanoseconds timeout) {
  if (received_results_.empty() && !jobs_.empty()) receive_results(timeout);
  if (received_results_.empty()) return std::nullopt;
  FinishedJob& result = received_results_.front();
  PendingJob& job = jobs_.front();
  Outcome outcome{.error = job.error};
  if (result.search) {
    outcome.result =
        std::make_shared<JobResult>(std::move(*result.job), std::move(job.output),
                                    std::move(*result.search), std::move(job.warnings));
  } else if (!job.error) {
    outcome.error = std::make_exception_ptr(std::invalid_argument(result.search.error()));
  }
  received_results_.pop_front();
  jobs_.pop_front();
  return outcome;
}

}  // namespace minsalt::bindings
