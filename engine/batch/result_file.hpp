#pragma once

#include <chrono>
#include <cstdint>
#include <deque>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "batch/row_json.hpp"
#include "batch/row_search.hpp"
#include "posix/locked_file.hpp"

namespace minsalt::detail {

/// A batch's output file, which is its own journal. A result is final if its status is `found` or
/// `exhausted`, and its key is its id and fingerprint.
///
/// Stored lines are compared with the rows in order, in constant memory. From the first line that
/// is not its row's final result, the rest are looked up by key in an index. New results are only
/// ever appended, and finish() restores the input's order with an atomic rename, so the file holds
/// every result at every moment.
class ResultFile {
 public:
  explicit ResultFile(const std::filesystem::path& path);

  /// Call it for each row in order. Returns the status of the row's stored final result. Without
  /// one, the row gets any stored position, and its result must go to append_results(). Throws
  /// std::invalid_argument for a foreign or corrupt file, or a row that changed after it finished.
  std::optional<Status> restore_row(RowSearch& row);

  /// One thread may call these two while another calls restore_row().
  void append_results(std::span<const BatchResult> results);
  void sync();

  /// Leaves one durable line for each row, in order, and then the results, stopped ones too, that
  /// matched no valid row. Throws std::invalid_argument afterwards if there are any and
  /// `is_input_complete`.
  void finish(bool is_input_complete);

 private:
  struct IndexEntry {
    std::size_t key_hash;
    std::uint64_t offset : 62;
    bool is_final : 1;
    bool is_matched : 1;
  };
  struct RowSource {
    std::uint64_t stored_offset : 62;
    bool is_stored : 1;
    bool is_recomputed : 1;
  };

  std::string_view read_line(std::uint64_t offset);
  std::optional<ResultLine> scan_line(std::uint64_t offset);
  void build_index();
  void record_next_line(std::uint64_t offset);
  void write_in_order(const Descriptor& destination);

  LockedFile file_;
  std::chrono::steady_clock::time_point last_sync_time_ = std::chrono::steady_clock::now();
  /// The bytes that read_line() may read: those of earlier runs, until the rewrite.
  std::uint64_t readable_size_;
  std::string buffer_;
  std::uint64_t buffer_offset_ = 0;
  std::uint64_t scanned_line_count_ = 0;

  /// The bytes at the start that are the final results of the first rows.
  std::uint64_t prefix_size_ = 0;
  /// Whether lines follow the prefix and are in `index_`. The rows after it are in `row_sources_`.
  bool is_indexed_ = false;
  std::deque<IndexEntry> index_;
  std::deque<RowSource> row_sources_;
  /// The id, as JSON, of the line after the last match, if that is a final result with an id.
  std::string next_final_id_;
  /// Of this run's bad rows; empty if there is none.
  std::string first_row_error_;
};

}  // namespace minsalt::detail
