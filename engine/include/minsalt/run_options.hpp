// The options of a run by name.
#pragma once

#include <chrono>
#include <optional>
#include <span>

#include "minsalt/checkpoint.hpp"
#include "minsalt/format.hpp"

namespace [[gnu::visibility("default")]] minsalt {

struct RunSettings {
  RunOptions run{};
  std::optional<CheckpointOptions> checkpoint{};
  /// `run.deadline` is this long after the call of parse_run_settings().
  std::optional<std::chrono::steady_clock::duration> timeout{};
};

/// threads, device, grain, strategy, backend, timeout, checkpoint and checkpoint-interval.
std::span<const Option> get_run_options();

/// `defaults` with each run option in `values` applied; other values are ignored. Throws
/// std::invalid_argument for an invalid value.
RunSettings parse_run_settings(const OptionValues& values, RunOptions defaults = {});

/// Reports the job's warnings to `on_warning`, runs search() or search_with_checkpoint(), and
/// applies the result. `valid_job` is `prepared.job`, validated. Throws as those functions do.
SearchResult search(const PreparedJob& prepared, const ValidJob& valid_job,
                    const RunSettings& settings);

}  // namespace minsalt
