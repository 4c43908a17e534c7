// Shared between minsalt's libraries. Not part of the API.
#pragma once

#include <cstddef>
#include <cstdint>
#include <exception>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "minsalt/devices.hpp"
#include "minsalt/valid_job.hpp"

namespace [[gnu::visibility("default")]] minsalt {
namespace detail {

/// The outcome of one DeviceScanner::submit().
struct DeviceScanResult {
  /// Ascending, and each checked by Crypto++. For a lowest-digest search, the one hit that beats
  /// all others and the bound, if any.
  std::vector<Hit> hits;
  /// The submitted salts up to and including this one are checked; the others are not. It is below
  /// the submission's end after `max_hit_count` hits, at the end of a salt length, and wherever
  /// more would have delayed a stop.
  std::uint64_t last_salt = 0;
  /// The salts that the device hashed, which may extend past `last_salt`.
  std::uint64_t hash_count = 0;
  /// The time that the device spent on them, without the time in its queue.
  double seconds = 0;
  /// Set if the job's filter threw. It threw for `last_salt`, which is then not checked.
  std::exception_ptr filter_error;
};

/// Checks ranges of one job on one device. One thread at a time may use it.
///
/// Every member may throw DeviceError. The submissions not yet returned by wait() are then
/// unchecked, and the scanner may only be destroyed. The destructor waits for neither a launch nor
/// a compilation.
class DeviceScanner {
 public:
  /// The most submissions that may await wait().
  static constexpr std::size_t kMaxSubmissionCount = 2;

  virtual ~DeviceScanner() = default;

  /// Blocks until the kernel for the length of `salt` is compiled and has passed its self-test.
  /// Then it starts to compile the next length's kernel in the background.
  virtual void prepare(std::uint64_t salt) = 0;

  /// Returns whether prepare(salt) would return without blocking.
  virtual bool is_prepared(std::uint64_t salt) const = 0;

  /// Starts to check a prefix of `salts`, which must be in the job's range. It blocks only as
  /// prepare() does. `bound` is the digest to beat in a lowest-digest search. The prefix is what
  /// the device hashes in about 50 ms, by the rate of its earlier launches, so a caller that wants
  /// whole ranges checked submits shorter ones.
  virtual void submit(Range salts, std::uint64_t max_hit_count, std::optional<Digest> bound) = 0;

  /// Sleeps until the oldest submission is complete, and returns its result. It calls the job's
  /// filter on this thread.
  virtual DeviceScanResult wait() = 0;
};

/// Opens the device `device_id`, which can take seconds the first time. Its context and compiled
/// kernels are kept until the process ends. Throws DeviceError if there is no such device or it
/// fails to start. Thread-safe.
std::unique_ptr<DeviceScanner> make_device_scanner(std::string_view device_id, ValidJob job);

}  // namespace detail
}  // namespace minsalt
