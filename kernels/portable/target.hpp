#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "hashes/hash_shape.hpp"
#include "layout/prefilter.hpp"
#include "layout/rows.hpp"

namespace minsalt::detail {

/// No hasher's lanes times chains exceeds this.
inline constexpr std::size_t kMaxGroupSize = 80;

/// Messages of one hash that differ only in some words of their head.
struct Strip {
  std::span<const std::uint64_t> state;
  /// One or two blocks that follow `state`, with zeros for the bits that differ.
  std::span<const std::uint64_t> head;
  std::string_view tail;
  /// Column n of `in` holds the differing bits of `head[variable_words[n]]`, one word for each
  /// message. Columns start `in_stride` words apart, and need no alignment.
  std::span<const std::size_t> variable_words;
  const std::byte* in;
  std::size_t in_stride;
  /// For each vector of messages, the state's words `output_words` go to `out`. The strides between
  /// two such words and between two vectors are in words, and are multiples of the lane count.
  std::span<const unsigned> output_words;
  std::byte* out;
  std::size_t out_word_stride;
  std::size_t out_vector_stride;
  /// It is rounded up to a multiple of lanes times chains.
  std::size_t message_count;
};

/// The code that is built ahead of time for one instruction set.
struct Target {
  struct Hasher {
    std::size_t lanes;
    std::size_t chains;
    void (*hash)(const Strip&);
  };

  /// In the order of HashList.
  std::span<const Hasher> hashers;
  /// The first lane from `begin` that passes the prefilter; `end` or more if none below `end` does.
  std::size_t (*find_candidate)(const Rows& words, const Prefilter& prefilter, std::size_t begin,
                                std::size_t end);

  const Hasher& hasher(Hash hash) const { return hashers[shape_of(hash).index]; }
};

/// Null where the build has no such target. Whether the processor has it is not checked here.
struct Targets {
  const Target* avx512;
  const Target* avx2;
  const Target* sha_ni;
  const Target* sse4;
  const Target* neon;
  const Target* scalar;
};

const Targets& portable_targets();

}  // namespace minsalt::detail
