// Searches that survive a kill.
#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "minsalt/find_first.hpp"
#include "minsalt/search.hpp"

namespace [[gnu::visibility("default")]] minsalt {

/// Room for kMaxCount hits.
inline constexpr std::size_t kMaxCheckpointBytes = std::size_t{256} << 20;

struct CheckpointOptions {
  std::filesystem::path file{};
  /// The time between saves, which is also the most work that a kill loses. It grows in proportion
  /// once there are more than 100,000 hits to write.
  std::chrono::steady_clock::duration interval = std::chrono::seconds(2);
};

/// As search(), but goes on from the file if that exists and is not empty, and saves there at the
/// start, at intervals and at the end. A finished file stays, and answers at once.
///
/// The result and the callbacks get the hits of earlier runs too; `hashes` and `seconds` are this
/// run's. The options may differ from run to run. A job with a `filter` needs a `filter_name`.
///
/// Throws std::invalid_argument, and leaves the file as it is, if that is corrupt, another job's
/// or in use. Throws std::system_error if a save fails; the file then holds the save before. Once
/// the search has begun, that error is a RunError<SearchResult>, which holds the result so far.
SearchResult search_with_checkpoint(const Job& job, const CheckpointOptions& checkpoint,
                                    const RunOptions& options = {});

/// The same for find(). The job needs a `name`, and a failed save throws RunError<FindResult>.
FindResult find_with_checkpoint(const FindJob& job, const CheckpointOptions& checkpoint,
                                const RunOptions& options = {});

/// What a checkpoint file holds.
struct Checkpoint {
  /// The job's fingerprint.
  std::string job{};
  /// The watermark, as in SearchResult.
  std::optional<std::uint64_t> next{};
  /// The hits below it, ascending; or the salt of the lowest digest below it.
  std::vector<std::uint64_t> salts{};

  bool operator==(const Checkpoint&) const = default;
};

/// The bytes of a checkpoint file.
std::string to_text(const Checkpoint& checkpoint);

/// Throws std::invalid_argument for bytes that to_text() did not write.
Checkpoint parse_checkpoint(std::string_view bytes);

}  // namespace minsalt
