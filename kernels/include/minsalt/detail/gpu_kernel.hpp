// A job's GPU kernel as source text and launch data. It calls no driver.
// Shared between minsalt's libraries. Not part of the API.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "minsalt/valid_job.hpp"

namespace [[gnu::visibility("default")]] minsalt {
namespace detail {

/// Every buffer of a GPU kernel holds 32-bit words.
using DeviceWords = std::vector<std::uint32_t>;

/// The kernel's name. Its parameters are (tables, high_rows, output, arguments). Each is a buffer,
/// except that PTX takes `arguments` by value.
inline constexpr const char* kKernelName = "scan";
/// The most bytes in `arguments`: CUDA allows 4 KiB of kernel parameters in all.
inline constexpr std::size_t kMaxArgumentBytes = 4000;
/// Threads in a CUDA block or an OpenCL work-group. A launch may be rounded up to a multiple.
inline constexpr std::uint32_t kThreadsPerBlock = 128;

enum class KernelLanguage { opencl_c, ptx };

/// The fractions, from 0 to 1, of each kind of operation that PTX moves from the integer ALU to the
/// multiplier.
struct MultiplierShares {
  double additions = 0;
  double shifts = 0;
  double rotations = 0;
};

/// All that the generators know of a device.
struct KernelTarget {
  KernelLanguage language = KernelLanguage::opencl_c;
  /// For PTX: 10 * major + minor.
  unsigned compute_capability = 0;
  /// Overrides the shares that are chosen for the program and `compute_capability`.
  std::optional<MultiplierShares> multiplier_shares{};
};

/// What a runtime needs for one launch.
struct LaunchInput {
  /// The same for every launch of a kernel, so a runtime uploads it only when the pointer changes.
  std::shared_ptr<const DeviceWords> tables;
  DeviceWords high_rows;
  DeviceWords arguments;
  std::uint32_t thread_count = 0;
  /// In words. The runtime zeroes word 0, the candidate count, before the launch.
  std::size_t output_size = 0;
};

/// A launch, and what its output is verified against.
struct PlannedLaunch {
  Range salts;
  LaunchInput input;
  /// Salts that are known to pass the launch's prefilter, ascending.
  std::vector<std::uint64_t> expected_salts;
};

/// The kernel for one job's salts of one length. It is immutable, so threads may share it.
class GpuKernel {
 public:
  /// Generates the kernel for the length of `salt`, which must be in the job's range.
  GpuKernel(ValidJob job, std::uint64_t salt, const KernelTarget& target);
  GpuKernel(const GpuKernel&) = delete;
  GpuKernel& operator=(const GpuKernel&) = delete;
  ~GpuKernel();

  /// Values derived from the message are launch data, so jobs of one layout share their source.
  const std::string& get_source() const;

  /// The approximate number of 32-bit operations for one salt.
  std::size_t get_operation_count() const;

  /// Plans a launch for a prefix of `salts`, which must all have this kernel's length. The prefix
  /// is short enough that verifying its candidates takes a few milliseconds. `bound` is the digest
  /// to beat in a lowest-digest search. `seed` selects one salt, which is planted as a candidate.
  PlannedLaunch plan_launch(Range salts, const std::optional<Digest>& bound,
                            std::uint64_t seed) const;

  /// Plans launches whose candidates are all known. The kernel may be used only after
  /// verify_output() has returned a value for each.
  std::vector<PlannedLaunch> plan_self_test() const;

  /// Returns the launch's candidates, ascending and hashed by Crypto++, or nothing if the candidate
  /// buffer overflowed. Throws std::runtime_error if a candidate is wrong, or an expected one is
  /// missing.
  std::optional<std::vector<Hit>> verify_output(const PlannedLaunch& launch,
                                                std::span<const std::uint32_t> output) const;

 private:
  struct State;
  std::unique_ptr<const State> state_;
};

/// The job's salts that are encoded with as many bytes as `salt`, and so share a GpuKernel.
Range get_salt_length_range(const ValidJob& job, std::uint64_t salt);

}  // namespace detail
}  // namespace minsalt
