#pragma once

#include <exception>
#include <optional>
#include <ranges>
#include <span>
#include <string>
#include <system_error>
#include <vector>

#include "checkpoint/checkpoint_file.hpp"
#include "minsalt/detail/chunk_sizer.hpp"
#include "minsalt/detail/workload.hpp"

namespace minsalt::detail {

/// Passes a search's certain results to its checkpoint and to the user's callbacks. One thread at a
/// time calls it, outside the scheduler's lock.
template <class Match>
class ResultReporter {
 public:
  struct Update {
    /// The matches that have become certain since the last update; when minimizing, the best.
    std::vector<Match> matches;
    std::vector<std::string> warnings;
    std::vector<DeviceUsage> devices;
    Progress progress;
    bool is_progress_allowed = true;
    bool is_last = false;
  };

  ResultReporter(const RunOptions& options, bool is_minimizing)
      : options_(options), is_minimizing_(is_minimizing) {}

  static bool has_callbacks(const RunOptions& options) {
    return options.*Traits::kCallback || options.on_progress || options.on_warning;
  }

  /// A failed save or callback is not repeated, and does not keep the other from its update.
  void report(Update update) {
    if (checkpoint && !save_error) {
      try {
        if (is_minimizing_) checkpoint->clear_positions();
        for (const Match& match : update.matches) {
          checkpoint->add_position(Traits::get_position(match));
        }
        if (update.is_last || update.progress.seconds >= checkpoint->get_due_time()) {
          checkpoint->save(update.progress.next, update.progress.seconds);
        }
      } catch (const std::system_error& error) {
        save_error = error;
      }
    }
    if (callback_error) return;
    try {
      run_callbacks(update);
    } catch (...) {
      callback_error = std::current_exception();
    }
  }

  /// The search's age at which report() has something to do even without a new match.
  Seconds get_due_time() const {
    return Seconds(std::min(options_.on_progress ? get_progress_due_time() : kNever,
                            checkpoint ? checkpoint->get_due_time() : kNever));
  }

  std::optional<CheckpointFile> checkpoint;
  std::optional<std::system_error> save_error;
  std::exception_ptr callback_error;

 private:
  using Traits = MatchTraits<Match>;
  /// Bounds the memory of a callback that formats its whole argument.
  static constexpr std::ptrdiff_t kMaxBatchSize = 4096;
  /// In seconds: beyond any search, and within the range of a clock's time point.
  static constexpr double kNever = 1e9;

  double get_progress_due_time() const {
    return std::min(progress_time_ + Seconds(options_.progress_interval).count(), kNever);
  }

  void run_callbacks(Update& update) {
    for (const std::string& warning : update.warnings) {
      if (options_.on_warning) options_.on_warning(warning);
    }
    const auto items = Traits::to_items(std::move(update.matches));
    const auto& on_items = options_.*Traits::kCallback;
    if (on_items && (!is_minimizing_ || update.is_last)) {
      for (const auto batch : std::span(items) | std::views::chunk(kMaxBatchSize)) on_items(batch);
    }
    if (!options_.on_progress) return;
    if (is_minimizing_) kept_items_.clear();
    if (is_minimizing_ || options_.keep_hits) kept_items_.append_range(items);
    Progress& progress = update.progress;
    // Before the first range is complete there is no rate to report.
    if (!update.is_progress_allowed || progress.tried == 0 ||
        progress.seconds < get_progress_due_time()) {
      return;
    }
    progress_time_ = progress.seconds;
    progress.*Traits::kProgressItems = kept_items_;
    progress.devices = update.devices;
    options_.on_progress(progress);
  }

  const RunOptions& options_;
  bool is_minimizing_;
  double progress_time_ = 0;
  std::vector<typename Traits::Item> kept_items_;
};

}  // namespace minsalt::detail
