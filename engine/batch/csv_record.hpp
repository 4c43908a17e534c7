#pragma once

#include <csv.h>

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace minsalt::detail {

struct CsvCell {
  std::string text{};
  bool is_quoted = false;
  /// Whether it starts with a space, which for a quoted cell is before the quote and not in `text`.
  bool is_indented = false;
};

/// Splits one CSV record after another into cells. Only spaces before an opening quote are dropped.
class CsvRecord {
 public:
  enum class State {
    open,  ///< A quoted cell goes on in the next line.
    complete,
    stray_quote,
    too_wide,  ///< Has text past kMaxColumns.
  };

  explicit CsvRecord(char separator);
  CsvRecord(const CsvRecord&) = delete;
  CsvRecord& operator=(const CsvRecord&) = delete;
  ~CsvRecord();

  /// Takes a line with its one closing CR or LF. Unless the record was open, it starts a new one.
  State feed(std::string_view line);

  /// The cells that have ended.
  const std::vector<CsvCell>& get_cells() const { return cells_; }

 private:
  csv_parser parser_{};
  char separator_;
  /// The cell being parsed, from its first byte on.
  std::optional<CsvCell> open_cell_;
  std::vector<CsvCell> cells_;
  State state_ = State::complete;
  bool is_too_wide_ = false;
};

}  // namespace minsalt::detail
