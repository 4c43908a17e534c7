#include "minsalt/batch_reader.hpp"

#include <algorithm>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "batch/csv_table.hpp"
#include "batch/row_json.hpp"
#include "minsalt/parse.hpp"

namespace minsalt {

// Cuts the bytes into lines, and finds out from the first ones which format they are in.
class BatchReader::LineParser {
 public:
  LineParser(std::function<void(BatchRow)> on_row, Job defaults, BatchReaderOptions options)
      : on_row_(std::move(on_row)), schema_(std::move(defaults), std::move(options)) {}

  void feed(std::string_view bytes) {
    while (!bytes.empty()) {
      const auto* end = std::ranges::find_if(bytes, [](char c) { return c == '\n' || c == '\r'; });
      const bool ended = end != bytes.end();
      const std::string_view part(bytes.begin(), ended ? end + 1 : end);
      bytes.remove_prefix(part.size());
      const std::size_t earlier = table_ ? table_->get_open_bytes() : 0;
      if (earlier + line_.size() + part.size() > kMaxRowBytes) {
        throw_line_error(
            earlier == 0 ? line_number_ + 1 : table_->get_first_line(),
            "the row exceeds the limit of " + std::to_string(kMaxRowBytes >> 20) + " MiB");
      }
      line_ += part;
      if (ended) end_line();
    }
  }

  void finish() {
    if (!line_.empty()) feed("\n");
    if (table_) emit_row(table_->finish());
    if (!is_json_ && !table_ && !titles_.empty()) throw_missing_header();
  }

 private:
  struct Title {
    std::uint64_t number;
    std::string text;
  };

  // A CR ends its line at once, since a co-process must not wait to see whether an LF follows.
  void end_line() {
    if (!std::exchange(is_after_cr_, line_.back() == '\r') || line_ != "\n") ++line_number_;
    if (table_) {
      emit_row(table_->feed(line_, line_number_));
    } else if (is_json_) {
      read_json(line_);
    } else {
      detect_format(line_);
    }
    line_.clear();
  }

  void read_json(std::string_view line) {
    if (!detail::trim(line).empty()) on_row_(detail::parse_json_row(line, schema_, line_number_));
  }

  void detect_format(std::string_view line) {
    if (line.starts_with("\xEF\xBB\xBF")) line.remove_prefix(3);
    if (line.contains('\0') || line.starts_with("\xFF\xFE") || line.starts_with("\xFE\xFF")) {
      throw_line_error(line_number_,
                       "not UTF-8 text (UTF-16, or a workbook?); save it as CSV in UTF-8");
    }
    const std::string_view text = detail::trim(line);
    if (text.find_first_not_of(",;|\t \"") == std::string_view::npos) return;
    if (text == "[" || text.starts_with("[{")) {
      throw_line_error(
          line_number_,
          "expected JSON Lines, not a JSON array; write one object a line, as `jq -c '.[]'` does");
    }
    if (text.starts_with('{') && !text.starts_with("{salt}")) {
      is_json_ = true;
      // JSON Lines has no title, so those lines were bad rows.
      for (const Title& title : titles_) {
        on_row_({std::unexpected("not a JSON object: " + title.text), {}, title.number});
      }
      read_json(line);
      return;
    }
    try {
      table_ = detail::CsvTable::parse_header(line, schema_);
    } catch (const std::invalid_argument& error) {
      throw_line_error(line_number_, error.what());
    }
    if (table_) {
      if (job_line_ != 0) throw_line_error(job_line_, "a job precedes the header");
      return;
    }
    if (job_line_ == 0 && text.contains("{salt}")) job_line_ = line_number_;
    titles_.push_back({line_number_, quote(text)});
    if (titles_.size() > kMaxTitleLines) throw_missing_header();
  }

  void emit_row(std::optional<BatchRow> row) {
    if (row) on_row_(std::move(*row));
  }

  [[noreturn]] void throw_missing_header() const {
    throw_line_error(titles_[0].number,
                     "expected a JSON object, or a CSV header with a template column, but the file "
                     "starts with " +
                         titles_[0].text);
  }

  [[noreturn]] static void throw_line_error(std::uint64_t line, const std::string& cause) {
    throw std::invalid_argument("line " + std::to_string(line) + ": " + cause);
  }

  std::function<void(BatchRow)> on_row_;
  detail::RowSchema schema_;
  std::string line_;
  std::uint64_t line_number_ = 0;
  bool is_after_cr_ = false;

  std::vector<Title> titles_;
  /// The first title that holds a template, or 0.
  std::uint64_t job_line_ = 0;
  bool is_json_ = false;
  std::unique_ptr<detail::CsvTable> table_;
};

BatchReader::BatchReader(std::function<void(BatchRow)> on_row, Job defaults,
                         BatchReaderOptions options)
    : parser_(std::make_unique<LineParser>(std::move(on_row), std::move(defaults),
                                           std::move(options))) {}

BatchReader::~BatchReader() = default;

void BatchReader::feed(std::string_view bytes) { parser_->feed(bytes); }

void BatchReader::finish() { parser_->finish(); }

}  // namespace minsalt
