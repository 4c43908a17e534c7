#pragma once

#include <chrono>
#include <condition_variable>
#include <mutex>
#include <optional>
#include <stop_token>
#include <thread>

#include "job_result.hpp"
#include "minsalt/run_options.hpp"

namespace minsalt::bindings {

/// A search that its host polls, so that no host code runs on our threads or below our frames.
/// Starting a thread takes longer than a tiny search, so the first 5 ms run in the constructor.
/// Any thread may call the members.
class AsyncSearch {
 public:
  /// Throws as prepare_job() and search() do. A later error is part of the outcome.
  explicit AsyncSearch(const Request& request);
  AsyncSearch(const AsyncSearch&) = delete;
  AsyncSearch& operator=(const AsyncSearch&) = delete;
  /// Cancels the search, and waits for its end.
  ~AsyncSearch() { cancel(); }

  /// Returns nothing if the search is still running after `timeout`.
  std::optional<Outcome> wait_for(std::chrono::nanoseconds timeout);
  /// The spans are empty.
  Progress get_progress();
  /// The search ends soon after, with the status `stopped` unless it has its answer.
  void cancel() { stop_.request_stop(); }

 private:
  bool run_on_caller();
  void run_in_background();
  void add_initial_statistics(SearchResult& result) const;
  void publish_outcome(std::optional<SearchResult> result, std::exception_ptr error = nullptr);

  PreparedJob prepared_;
  const ValidJob job_;
  RunSettings settings_;
  std::stop_source stop_;
  std::vector<std::string> warnings_;
  /// What the constructor's part of the search did.
  SearchResult initial_result_;

  std::mutex mutex_;
  std::condition_variable ended_;
  Progress progress_;
  std::optional<Outcome> outcome_;
  std::jthread thread_;
};

}  // namespace minsalt::bindings
