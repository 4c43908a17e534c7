// The status line and the warnings of a running search or batch.
#pragma once

#include <optional>
#include <string>

#include "minsalt/batch.hpp"
#include "minsalt/run.hpp"
#include "minsalt/valid_job.hpp"

namespace minsalt::cli {

/// The rate, the watermark, and how long the rest may take.
std::string format_progress(const ValidJob& job, const Progress& progress);

/// The message for a new best hit, whose line of text output is `hit_line`.
std::string format_improvement(const Progress& progress, std::string hit_line);

/// False while a device's start-up still dominates the mean rate.
bool has_stable_rate(const Progress& progress);

/// The text of a warning if the range very likely contains no hit, or if the median search time at
/// the measured rate exceeds 90 days.
std::optional<std::string> check_feasibility(const ValidJob& job, const Progress& progress);

/// The row's line number, and its id if it has one.
std::string format_row_name(const RowProgress& row);

/// The finished rows, their rate, and the current row's hash rate and estimate.
std::string format_batch_progress(const BatchProgress& progress);

}  // namespace minsalt::cli
