// What a batch file's keys and columns mean, in either file format.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "minsalt/batch_reader.hpp"

namespace minsalt::detail {

inline constexpr Option kIdOption{"id", "ID", ""};
inline constexpr Option kFormatOption{"format", "NAME", ""};

/// A key or column: an option, a pass-through column, both, or neither if it is unknown.
struct Field {
  const Option* option = nullptr;
  /// Its key in the result; empty unless it passes through.
  std::string_view column_name{};

  explicit operator bool() const { return option != nullptr || !column_name.empty(); }
  /// For a message.
  std::string get_name() const;
  bool operator==(const Field&) const = default;
};

/// Whether the whitespace around the option's value is part of the value.
bool is_verbatim(const Option& option);

/// Without spaces, tabs and line ends on either side.
std::string_view trim(std::string_view text);

class RowSchema {
 public:
  RowSchema(Job defaults, BatchReaderOptions options);

  /// Throws std::invalid_argument for a default that is not an option of the default format.
  void check_default_options() const;

  /// Ignores outer whitespace, and otherwise matches as Option::matches(). Without `any_format`, an
  /// option must belong to the default format.
  Field find_field(std::string_view spelling, bool any_format) const;
  /// Why `spelling` is refused; `kind` is "key" or "column".
  static std::string format_unknown_field(std::string_view kind, std::string_view spelling);
  const std::vector<std::string>& get_pass_through_names() const { return options_.pass_through; }
  /// Whether a row that names no format needs its own template.
  bool requires_template() const { return default_format_ == nullptr && defaults_.message.empty(); }

  /// Sets the job of `row` from its `values`, and adds its format's output and columns. Throws as
  /// prepare_job() does.
  void prepare_row(BatchRow& row, OptionValues values) const;

 private:
  /// Null for `search`.
  const Format* select_row_format(std::string_view name) const;
  Job make_search_job(OptionValues values) const;
  void add_defaults(const Format& format, OptionValues& values) const;
  OptionValues resolve_row_paths(const Format* format, const OptionValues& values) const;
  /// The canonical path of a regular file in the input directory. Throws std::invalid_argument.
  std::string resolve_row_path(const std::string& path) const;
  std::string read_row_file(const std::string& path, std::size_t max_bytes) const;

  Job defaults_;
  BatchReaderOptions options_;
  const Format* default_format_;
  /// `options_.pass_through` in the form of an option's name.
  std::vector<std::string> normalized_names_;
  mutable std::string last_warning_;
};

}  // namespace minsalt::detail
