#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "job/condition.hpp"
#include "job/message_template.hpp"
#include "job/reference.hpp"
#include "job/salt_encoder.hpp"
#include "job/stages.hpp"
#include "minsalt/job.hpp"

namespace minsalt::detail {

/// Which of the hash's bytes are tested and reported, and in which order.
struct DigestView {
  std::size_t hash_size = 0;
  std::size_t size = 0;
  bool reversed = false;

  /// The index in the hash's own output of the view's byte `index`.
  std::size_t source(std::size_t index) const {
    return reversed ? size - 1 - index : hash_size - size + index;
  }

  /// The view's bytes of the hash's own output.
  Digest select_bytes(const Digest& whole) const {
    Digest digest(whole.bytes().substr(0, size));
    for (std::size_t i = 0; i < size; ++i) digest[i] = whole[source(i)];
    return digest;
  }
};

/// A job with every field parsed: what a ValidJob holds.
struct ParsedJob {
  /// The first stage's hash and message.
  Hash hash{};
  MessageTemplate message;
  /// The later stages.
  std::vector<ParsedStage> stages;
  SaltEncoder encoder;
  DigestView view;
  Condition condition;
  bool has_condition = false;
  Range range;
  std::uint64_t count = 1;
  bool best = false;
  Score score = Score::lowest;
  std::function<bool(const Hit&)> filter;
  double filter_pass_rate = 1;
  std::string filter_name;
  std::unique_ptr<const Reference> reference;

  /// The hash whose digest the condition tests.
  Hash get_last_hash() const { return stages.empty() ? hash : stages.back().hash; }

  /// The last hash's own output, by Crypto++.
  Digest whole_digest(std::uint64_t salt) const {
    Digest digest = reference->digest(encoder.write(salt), message.after);
    for (const ParsedStage& stage : stages) digest = stage.compute_digest(digest);
    return digest;
  }
};

}  // namespace minsalt::detail
