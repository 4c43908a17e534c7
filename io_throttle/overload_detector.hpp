#pragma once

#include <bitset>
#include <cstdint>

namespace [[gnu::visibility("default")]] minsalt {
namespace io_detail {

/// Tells failures that are caused by load from background failures. The first kind is dense in the
/// order of the starts, since the next attempt meets the same overload. The second is independent.
class OverloadDetector {
 public:
  /// Returns the attempt's sequence number, which wraps.
  std::uint32_t on_start();
  void on_success();
  /// True if the attempts around `sequence` have failed more often than the background explains.
  /// If an overload `is_expected`, less evidence suffices.
  bool on_failure(std::uint32_t sequence, bool is_expected);
  /// Records a failure that is no overload by itself, but adds to the evidence of its neighbours.
  void record_failure(std::uint32_t sequence);
  /// Failures have continued at a much lower load, so the background is higher than estimated.
  void raise_background();

  /// The number of starts after the one with `sequence`.
  int count_starts_since(std::uint32_t sequence) const {
    return static_cast<int>((last_sequence_ - sequence) & 0x7fffffff);
  }

 private:
  bool has_failed(std::uint32_t sequence) const;

  std::uint32_t last_sequence_ = 0;
  std::bitset<2048> failures_;   // A ring buffer, by sequence number.
  double background_count_ = 0;  // Both decay.
  double success_count_ = 0;
};

}  // namespace io_detail
}  // namespace minsalt
