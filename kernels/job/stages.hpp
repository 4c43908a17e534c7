// The stages that follow a job's first hash.
#pragma once

#include <cstddef>
#include <memory>
#include <string_view>
#include <vector>

#include "job/message_template.hpp"
#include "job/reference.hpp"
#include "minsalt/job.hpp"

namespace minsalt::detail {

/// Hashes `message.before`, the last `slice_size` bytes of the previous digest, and
/// `message.after`.
struct ParsedStage {
  Hash hash{};
  MessageTemplate message;
  std::size_t slice_size = 0;
  std::shared_ptr<const Reference> reference;

  /// By Crypto++.
  Digest compute_digest(const Digest& previous) const {
    return reference->digest(previous.bytes().substr(previous.size() - slice_size), message.after);
  }
};

/// Splits the value of the `then` option, HASH:TEMPLATE. Throws std::invalid_argument.
Stage parse_stage_option(std::string_view text);

/// Hash::sha256d stands for two stages of SHA-256, and every other value for one stage.
constexpr Hash get_first_hash(Hash hash) { return hash == Hash::sha256d ? Hash::sha256 : hash; }

/// The stages that follow `get_first_hash(job.hash)`; none has Hash::sha256d. Throws
/// std::invalid_argument, with the number of the invalid stage.
std::vector<ParsedStage> parse_stages(const Job& job);

}  // namespace minsalt::detail
