// A batch's rows and results as lines of JSON.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "batch/row_schema.hpp"
#include "minsalt/batch.hpp"
#include "minsalt/checkpoint.hpp"

namespace minsalt::detail {

BatchRow parse_json_row(std::string_view text, const RowSchema& schema, std::uint64_t line);

/// The start of the result line with this id and fingerprint, up to the value of its status.
std::string format_result_key(const RowId& id, std::string_view job);

/// The error of a bad row, after its line number if it has one.
std::string format_row_error(const BatchResult& result);

/// The elements of the result's `hits`, and its columns with a comma before each.
std::string format_hits(const BatchResult& result);
std::string format_columns(const BatchResult& result);

/// Views into a result line.
struct ResultLine {
  std::string_view text{};
  /// As JSON.
  std::string_view id{};
  std::string_view key{};
  /// False if the text ends before its status does.
  bool is_complete = false;
  /// Empty for an error.
  std::optional<Status> status{};

  bool is_final() const { return status && status != Status::stopped; }
};

/// Reads as far as the status. Empty if no result line starts with `text`.
std::optional<ResultLine> parse_result_line(std::string_view text);

/// The parts of an intact result line that format_hits() and format_columns() wrote.
struct ResultSections {
  std::string_view hits;
  std::string_view columns;
};
ResultSections split_result_line(const ResultLine& line);

/// The `next` and the salts of an intact result line. `next` is empty if any of them is
/// not a number in a string.
Checkpoint parse_stored_position(const ResultLine& line);

/// Whether the rest of the line is valid JSON.
bool is_intact(const ResultLine& line);

}  // namespace minsalt::detail
