#pragma once

#include <cstdint>
#include <exception>
#include <optional>
#include <span>
#include <string_view>

#include "minsalt/format.hpp"

namespace minsalt::cli {

/// Streams one search's hits to stdout, as text or as one JSON object. A failed write does not
/// throw, so that the search can still stop normally and save its checkpoint.
class HitPrinter {
 public:
  /// `output` and `job` must outlive the printer.
  HitPrinter(const FormatOutput& output, const ValidJob& job, bool json);
  HitPrinter(const HitPrinter&) = delete;
  HitPrinter& operator=(const HitPrinter&) = delete;
  ~HitPrinter() = default;

  void print_hits(std::span<const Hit> hits);
  /// Ends the output. `fields` are additional keys of the JSON object.
  void finish(const SearchResult& result, const JsonFields& fields);
  /// Ends the output of a search that threw. Prints nothing if there was no hit.
  void finish_with_error(std::string_view message);

  /// Whether output was lost, by a failed write or a blocked stdout after a signal.
  bool is_truncated() const { return truncated_; }
  /// The exception of the failed write, if there was one.
  std::exception_ptr get_write_error() const { return write_error_; }
  /// How many hits the reader has received. A truncated JSON object delivers none.
  std::uint64_t get_delivered_count() const { return json_ && truncated_ ? 0 : hit_count_; }
  /// The last of those hits.
  const std::optional<Hit>& get_last_hit() const { return last_hit_; }

 private:
  std::size_t write_text(std::string_view text);
  void print_lines(std::span<const Hit> hits);

  const FormatOutput& output_;
  const ValidJob& job_;
  std::optional<JsonResultWriter> json_;
  std::uint64_t hit_count_ = 0;
  std::optional<Hit> last_hit_;
  bool truncated_ = false;
  std::exception_ptr write_error_;
};

}  // namespace minsalt::cli
