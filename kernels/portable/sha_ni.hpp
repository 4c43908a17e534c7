#pragma once

#include <cstdint>

namespace minsalt::detail {

/// SHA-256's compression of four messages on the processor's SHA extensions. `state` is 8 vectors
/// and `block` is 16, each of four words (one for each message) and aligned to 16 bytes.
void compress_sha256_ni(std::uint32_t* state, const std::uint32_t* block);

}  // namespace minsalt::detail
