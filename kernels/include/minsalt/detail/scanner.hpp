// Shared between minsalt's libraries. Not part of the API.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "minsalt/valid_job.hpp"

namespace [[gnu::visibility("default")]] minsalt {
namespace detail {

class KernelCache;

/// The back end that hashes one salt at a time with Crypto++.
inline constexpr std::string_view kReferenceBackend = "cryptopp";

/// A range of salts to check, and what to find in it.
struct ScanRequest {
  Range salts;
  /// The scan may end at this many hits.
  std::uint64_t max_hit_count = 1;
  /// For a lowest-digest search: the digest to beat, from a salt below the range.
  std::optional<Digest> bound;
};

/// One job's kernels on one back end, which its threads share.
class Scanner {
 public:
  /// An empty `backend` picks the best. Throws std::invalid_argument for one that is not usable.
  Scanner(ValidJob job, std::string_view backend);
  Scanner(const Scanner&) = delete;
  Scanner& operator=(const Scanner&) = delete;
  ~Scanner();

  /// The back end that has done the work.
  std::string_view get_backend() const;
  /// A smaller range takes no less time.
  std::uint64_t get_min_chunk_size() const;
  const ValidJob& get_job() const { return job_; }

 private:
  friend class ThreadScanner;

  ValidJob job_;
  /// Null for kReferenceBackend.
  std::unique_ptr<KernelCache> kernels_;
};

/// One thread's use of a Scanner, which must outlive it. It keeps its kernel and buffers from one
/// range to the next, so a short range costs no lock and no allocation.
class ThreadScanner {
 public:
  /// `on_warning` is told of a compiled kernel that fails its self-test.
  explicit ThreadScanner(Scanner& scanner, std::function<void(std::string)> on_warning = {});
  ThreadScanner(ThreadScanner&&) noexcept;
  ThreadScanner& operator=(ThreadScanner&&) noexcept;
  ~ThreadScanner();

  /// Appends the range's hits, ascending and each checked by Crypto++, to the empty `hits`. For a
  /// lowest-digest search it leaves the one that beats all others and the bound, if any. Returns
  /// the number of salts hashed. If the job's filter throws, `hits` holds those before that salt.
  std::uint64_t scan(const ScanRequest& request, std::vector<Hit>& hits);

 private:
  class State;
  std::unique_ptr<State> state_;
};

/// What ThreadScanner::scan does, one salt at a time with Crypto++ alone.
std::uint64_t scan_with_reference(const ValidJob& job, const ScanRequest& request,
                                  std::vector<Hit>& hits);

}  // namespace detail
}  // namespace minsalt
