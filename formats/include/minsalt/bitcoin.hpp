#pragma once

#include <string>
#include <string_view>

#include "minsalt/job.hpp"

namespace [[gnu::visibility("default")]] minsalt {

/// A Bitcoin block header that lacks its nonce. Any thread may use one.
class BitcoinHeader {
 public:
  /// `hex` spells the 80 bytes; the nonce among them is ignored. Throws std::invalid_argument for
  /// another length, or for a compact target that is negative, zero or longer than 256 bits.
  explicit BitcoinHeader(std::string_view hex);

  /// A hit's salt is a nonce that meets the header's own target, and its digest is the block id.
  const Job& job() const { return job_; }

  /// The 80 bytes in hex, with the hit's nonce.
  std::string header(const Hit& hit) const;

 private:
  Job job_;
};

}  // namespace minsalt
