#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <span>

namespace minsalt::detail {

/// The geometry of a partitioned Bloom filter of 64-bit keys, whose bits the caller stores. Each
/// level is a bitmap with a multiply-shift hash of its own. A level is so sparse that a lookup
/// nearly always ends at the first, so only that one has to stay in a cache.
struct BloomFilter {
  /// Odd constants with no structure: the SHA-512 initial values.
  static constexpr std::array<std::uint64_t, 6> kMultipliers{
      0x6a09'e667'f3bc'c909, 0xbb67'ae85'84ca'a73b, 0x3c6e'f372'fe94'f82b,
      0xa54f'f53a'5f1d'36f1, 0x510e'527f'ade6'82d1, 0x9b05'688c'2b3e'6c1f};

  /// A level has 2^`index_bits` bits.
  unsigned index_bits = 5;
  std::size_t level_count = 0;

  /// For `key_count` keys, and at most about `error_rate` false positives in each lookup.
  static BloomFilter make(std::size_t key_count, double error_rate) {
    constexpr std::size_t kBitsPerKey = 128;
    constexpr std::size_t kMinBitCount = 1 << 15;
    const std::size_t bit_count = std::bit_ceil(std::max(kBitsPerKey * key_count, kMinBitCount));
    const double density = static_cast<double>(key_count) / static_cast<double>(bit_count);
    const auto levels =
        static_cast<std::size_t>(std::ceil(std::log(error_rate) / std::log(density)));
    return {static_cast<unsigned>(std::countr_zero(bit_count)),
            std::clamp<std::size_t>(levels, 1, kMultipliers.size())};
  }

  std::size_t get_level_word_count() const { return std::size_t{1} << (index_bits - 5); }
  std::size_t get_word_count() const { return level_count * get_level_word_count(); }

  /// Counted from the lowest bit of the first level's first word.
  std::size_t get_bit_index(std::uint64_t key, std::size_t level) const {
    return (level << index_bits) + (key * kMultipliers[level] >> (64 - index_bits));
  }

  void insert(std::span<std::uint32_t> words, std::uint64_t key) const {
    for (std::size_t level = 0; level < level_count; ++level) {
      const std::size_t index = get_bit_index(key, level);
      words[index / 32] |= 1U << index % 32;
    }
  }

  bool has_bit(std::span<const std::uint32_t> words, std::uint64_t key, std::size_t level) const {
    const std::size_t index = get_bit_index(key, level);
    return (words[index / 32] >> index % 32 & 1) != 0;
  }

  bool may_contain(std::span<const std::uint32_t> words, std::uint64_t key) const {
    if (!has_bit(words, key, 0)) [[likely]]
      return false;
    for (std::size_t level = 1; level < level_count; ++level) {
      if (!has_bit(words, key, level)) return false;
    }
    return true;
  }
};

}  // namespace minsalt::detail
