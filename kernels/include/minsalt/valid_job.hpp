#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "minsalt/digest.hpp"
#include "minsalt/job.hpp"
#include "minsalt/range.hpp"

namespace [[gnu::visibility("default")]] minsalt {

namespace detail {
struct ParsedJob;
}

/// A job that has been checked, and the plain Crypto++ reference for it. It never changes, is
/// cheap to copy, and may be used from many threads at once.
class ValidJob {
 public:
  /// Throws std::invalid_argument, with one line that names the cause.
  explicit ValidJob(const Job& job);

  Range range() const;
  std::uint64_t count() const;
  bool best() const;
  Score get_score() const;
  /// A digest whose score no hit can beat, so that a search for the best ends at an equal score.
  const Digest& get_optimum() const;
  /// Whether a condition or a filter was given.
  bool has_condition() const;
  /// Whether its condition or its score depends on the number of zero bytes.
  bool counts_zero_bytes() const;
  /// Whether it has a filter and no `filter_name`.
  bool has_unnamed_filter() const;

  /// The exact bytes that are hashed. Throws std::invalid_argument if the encoding cannot hold
  /// the salt; so does hash().
  std::string message(std::uint64_t salt) const;
  /// The salt's own bytes within message(). Throws as message() does.
  std::string encode_salt(std::uint64_t salt) const;
  /// Whether encode_salt() returns text, and not a binary number.
  bool has_text_encoding() const;
  /// The salt with its digest, whether or not that meets the conditions.
  Hit hash(std::uint64_t salt) const;
  /// Whether the digest meets the conditions and the filter. The range is not looked at.
  bool accepts(const Hit& hit) const;
  /// The first of Job::patterns that the digest matches, as it was written, if any. The view is
  /// valid as long as this job or a copy of it exists.
  std::optional<std::string_view> find_pattern(const Hit& hit) const;
  /// The chance that one salt is accepted. Where patterns overlap it is an estimate.
  double probability() const;

  /// Bytes that are equal for two jobs exactly when they define the same search, however each was
  /// spelt. Stored files hold their SHA-256, so an existing job's bytes must never change.
  std::string get_canonical_form() const;

  /// For minsalt's own back ends.
  const detail::ParsedJob& parsed() const { return *parsed_; }

 private:
  std::shared_ptr<const detail::ParsedJob> parsed_;
};

}  // namespace minsalt
