#pragma once

#include <cstddef>
#include <filesystem>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "minsalt/batch.hpp"

namespace [[gnu::visibility("default")]] minsalt {

inline constexpr std::size_t kMaxRowBytes = std::size_t{40} << 20;
inline constexpr std::size_t kMaxColumns = 1024;
/// Lines of text above a CSV header.
inline constexpr std::size_t kMaxTitleLines = 50;

/// A JSON row itself is the first level.
inline constexpr unsigned kMaxRowNesting = 80;
/// Option values in one row, with each element of an array.
inline constexpr std::size_t kMaxRowValues = std::size_t{1} << 17;

struct BatchReaderOptions {
  /// The formats that a row's `format` may name: get_formats(), or none.
  std::span<const Format> formats{};
  /// The format of a row that names none.
  std::string format = "search";
  /// For each format but `search`: the values of its options that a row does not set. Their files
  /// are read with their own `file_reader`, for each row. A `search` row that has only one of
  /// `before` and `after` takes the other from here.
  OptionValues defaults{};
  /// The keys or columns that are copied to each result.
  std::vector<std::string> pass_through{};
  /// Rows may name regular files in or below this directory, and no file if it is empty.
  std::filesystem::path input_directory{};
  /// Whether a row with generated values is an error, as it must be for BatchOptions::output.
  bool requires_reproducible_jobs = false;
  /// Gets each warning of a row's format, unless it repeats the one before.
  std::function<void(std::string_view)> on_warning{};
};

/// Turns the bytes of a batch file, JSON Lines or CSV, into rows. Keys and columns are `id`,
/// `format` and the names of options. A row that cannot be read becomes a row with an error.
///
/// feed() and finish() throw std::invalid_argument where no later row can be trusted: for a bad or
/// missing header, a file that is not UTF-8 text, or a row past the limit.
class BatchReader {
 public:
  /// The job of each `search` row starts as `defaults`. `on_row` gets a row as soon as its line end
  /// is fed. Throws std::invalid_argument for invalid `options`.
  explicit BatchReader(std::function<void(BatchRow)> on_row, Job defaults = {},
                       BatchReaderOptions options = {});
  BatchReader(const BatchReader&) = delete;
  BatchReader& operator=(const BatchReader&) = delete;
  ~BatchReader();

  /// The file's next bytes, cut anywhere.
  void feed(std::string_view bytes);
  /// The file has ended.
  void finish();

 private:
  class LineParser;
  std::unique_ptr<LineParser> parser_;
};

}  // namespace minsalt
