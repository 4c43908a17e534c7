#pragma once

#include <memory>
#include <string_view>

#include "minsalt/digest.hpp"
#include "minsalt/job.hpp"

namespace minsalt::detail {

/// Crypto++'s hash of messages that share a start. It shares no code with the kernels.
class Reference {
 public:
  virtual ~Reference() = default;
  /// The digest of the start, then `salt`, then `after`.
  virtual Digest digest(std::string_view salt, std::string_view after) const = 0;
};

std::unique_ptr<const Reference> make_reference(Hash hash, std::string_view start);

}  // namespace minsalt::detail
