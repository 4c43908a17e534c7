// Hashcash stamps of version 1: 1:BITS:DATE:RESOURCE:EXTENSION:RAND:COUNTER.
#pragma once

#include <cstddef>
#include <optional>
#include <string>

#include "minsalt/job.hpp"

namespace [[gnu::visibility("default")]] minsalt {

/// For each field of a stamp. The hashcash program cannot match a longer resource.
inline constexpr std::size_t kMaxStampFieldBytes = 256;
/// All of a SHA-1 digest.
inline constexpr unsigned kMaxStampBits = 160;

struct HashcashOptions {
  /// What the stamp pays for, such as a mail address: printable UTF-8 without a colon.
  std::string resource;
  /// The stamp's SHA-1 starts with this many zero bits.
  unsigned bits = 20;
  /// YYMMDD, YYMMDDhhmm or YYMMDDhhmmss, in UTC. By default today.
  std::optional<std::string> date;
  /// Characters from A-Z, a-z, 0-9, +, / and =. By default 96 fresh random bits.
  std::optional<std::string> rand;
  /// Under the same rules as the resource, but it may be empty.
  std::string extension;
};

/// A stamp that lacks its counter. Any thread may use one.
class HashcashStamp {
 public:
  /// Throws std::invalid_argument, with one line that names the field at fault.
  explicit HashcashStamp(const HashcashOptions& options);

  /// A hit's salt is the counter, and its digest is the stamp's SHA-1.
  const Job& job() const { return job_; }

  /// The whole stamp, without a line end.
  std::string stamp(const Hit& hit) const;

  /// The fields as given or chosen. Give them again for the same job.
  const std::string& date() const { return date_; }
  const std::string& rand() const { return rand_; }

 private:
  std::string date_;
  std::string rand_;
  Job job_;
};

}  // namespace minsalt
