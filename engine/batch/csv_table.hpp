#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "batch/csv_record.hpp"
#include "batch/row_builder.hpp"

namespace minsalt::detail {

/// The rows under a CSV header.
class CsvTable {
 public:
  /// Null if `line` does not look like a header. Throws std::invalid_argument for a bad header.
  /// `schema` must outlive the table.
  static std::unique_ptr<CsvTable> parse_header(std::string_view line, const RowSchema& schema);

  CsvTable(char separator, const std::vector<CsvCell>& header, const RowSchema& schema);

  /// Takes a line as CsvRecord does. Returns the row that it ends, unless that is empty.
  std::optional<BatchRow> feed(std::string_view line, std::uint64_t number);
  /// At the file's end: a row with an error, if a quote is still open.
  std::optional<BatchRow> finish();

  /// The bytes so far of a row that has not ended, and its first line.
  std::size_t get_open_bytes() const { return open_bytes_; }
  std::uint64_t get_first_line() const { return first_line_; }

 private:
  BatchRow make_row(const std::optional<std::string>& error) const;
  void set_verbatim_cell(RowBuilder& row, std::size_t index) const;
  std::string get_column_name(std::size_t index) const;

  CsvRecord record_;
  /// Empty for a column without a name.
  std::vector<Field> columns_;
  const RowSchema& schema_;
  // The header's padding shows which spaces in the rows are not data.
  bool has_space_after_separators_;
  bool is_header_padded_ = false;
  std::size_t open_bytes_ = 0;
  std::uint64_t first_line_ = 0;
  std::uint64_t last_line_ = 0;
};

}  // namespace minsalt::detail
