// What ranks send to each other, and how often.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <vector>

#include "minsalt/detail/chunk_sizer.hpp"
#include "minsalt/range.hpp"

namespace minsalt::mpi {

enum class MessageKind : std::uint64_t {
  /// From rank 0: scan `range` up to `count` matches. `positions` holds the bound, if any.
  assignment,
  /// To rank 0: `count` positions from the start of `range` are checked, and `positions` are their
  /// matches. A `text` is the exception that ended the scan there.
  report,
  /// To rank 0: `text` is for RunOptions::on_warning.
  warning,
  /// To rank 0: the device `text` has tried `tried_count` candidates, which no report counts.
  device_usage,
  /// To rank 0: this rank has no worker, and returns every assignment unchecked.
  retirement,
  /// To rank 0: a stop was requested on this rank.
  stop,
  /// To rank 0: this rank cannot search, and `text` is the cause.
  failure,
  /// From rank 0: the search is over. To rank 0: this rank sends nothing more.
  shutdown,
};

struct Message {
  /// Sent as its bytes.
  struct Header {
    MessageKind kind{};
    Range range{};
    std::uint64_t count = 0;
    std::uint64_t tried_count = 0;
    double seconds = 0;
  } header;
  std::vector<std::uint64_t> positions{};
  std::string text{};
};

/// About one range's time is lost at the end of a search, so it is a small fraction of the age.
/// Longer ranges let rank 0 serve more ranks.
inline detail::ChunkPolicy make_rank_chunk_policy(int rank_count) {
  return {detail::Seconds(std::max(0.008, rank_count * 20e-6)), detail::Seconds(0.25), 1.0 / 128,
          64};
}

/// How long a rank sleeps between two polls for messages. A blocking receive would spin, and take a
/// core from the search. A report and its answer wait one each, well within a range's time.
inline detail::Seconds get_poll_interval(detail::Seconds age) {
  return std::min(make_rank_chunk_policy(1).get_duration(age) / 4, detail::Seconds(0.01));
}

}  // namespace minsalt::mpi
