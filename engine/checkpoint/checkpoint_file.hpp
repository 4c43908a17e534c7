#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <string>

#include "checkpoint/checkpoint_format.hpp"
#include "posix/locked_file.hpp"

namespace minsalt::detail {

/// Throws std::invalid_argument unless `missing_name_field`, as in Workload, is empty.
void require_name(std::string_view missing_name_field);

/// One search's checkpoint, locked for as long as it lives. Saved positions stay on the disk, and
/// each save copies them from the file that it replaces.
class CheckpointFile {
 public:
  /// Throws std::invalid_argument, and leaves the file as it is, if that is corrupt, in use, or not
  /// of the job with this fingerprint, range and count.
  CheckpointFile(const CheckpointOptions& options, std::string fingerprint, Range range,
                 std::uint64_t max_position_count);

  std::optional<std::uint64_t> get_saved_next() const { return header_.next; }
  void for_each_saved_position(const PositionSink& on_position) const;
  [[noreturn]] void refuse_as_corrupt(const std::string& cause) const;

  /// The next save has none of the positions so far.
  void clear_positions();
  /// The next save also has `position`, which is above the others.
  void add_position(std::uint64_t position) { new_positions_.push_back(position); }
  /// Does nothing if the watermark has not moved. `age` is the search's, in seconds. Throws
  /// std::system_error, and the file then holds the previous save.
  void save(std::optional<std::uint64_t> next, double age);
  /// Rewrites the file as it is.
  void check_writable() { write_file(header_.next); }
  /// The search's age at which the next save is due.
  double get_due_time() const;

 private:
  Checkpoint read_file(const PositionSink& on_position) const;
  void write_file(std::optional<std::uint64_t> next);

  LockedFile file_;
  double interval_;
  double save_time_ = 0;
  Checkpoint header_;
  std::uint64_t saved_count_ = 0;
  std::deque<std::uint64_t> new_positions_;
};

}  // namespace minsalt::detail
