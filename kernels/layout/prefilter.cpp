#include "layout/prefilter.hpp"

#include <algorithm>
#include <bit>

#include "hashes/hash_shape.hpp"

namespace minsalt::detail {
namespace {

// A digest in the job's view as the hash's own words.
std::array<std::uint64_t, 8> to_words(const ParsedJob& parsed, const Digest& digest) {
  const HashShape shape = shape_of(parsed.get_last_hash());
  std::array<std::uint64_t, 8> words{};
  for (std::size_t i = 0; i < digest.size(); ++i) {
    if (digest[i] == 0) continue;
    const std::size_t source = parsed.view.source(i);
    words[source / shape.word_bytes] |= std::uint64_t{digest[i]} << shape.shift(source);
  }
  return words;
}

// The bits that a lowest-digest search will soon have fixed: the leading ones that are free.
Digest leading_free_bits(const Digest& mask, int min_bits) {
  Digest bits = mask;
  int count = 0;
  for (std::size_t i = 0; i < mask.size(); ++i) {
    bits[i] = count < min_bits ? static_cast<std::uint8_t>(~mask[i]) : 0;
    count += std::popcount(bits[i]);
  }
  return bits;
}

}  // namespace

std::vector<unsigned> choose_prefilter_words(const ParsedJob& parsed, int min_bits) {
  Digest mask = parsed.condition.required_bits.mask;
  if (parsed.best && parsed.score == Score::lowest) {
    const Digest free = leading_free_bits(mask, min_bits);
    for (std::size_t i = 0; i < mask.size(); ++i) mask[i] |= free[i];
  }
  const auto masks = to_words(parsed, mask);
  const auto bits = [&](unsigned word) { return std::min(std::popcount(masks[word]), min_bits); };

  std::vector<unsigned> words(std::from_range, shape_of(parsed.get_last_hash()).finish_order);
  std::ranges::stable_sort(words, std::greater{}, bits);
  std::size_t taken = 1;
  for (int sum = bits(words[0]);
       taken < words.size() && sum < min_bits && bits(words[taken]) > 0;) {
    sum += bits(words[taken++]);
  }
  words.resize(taken);
  return words;
}

Prefilter make_prefilter(const ParsedJob& parsed, const std::optional<Digest>& bound,
                         std::span<const unsigned> words) {
  BitPattern pattern = parsed.condition.required_bits;
  if (bound && parsed.score == Score::lowest) pattern.narrow(*bound);
  const auto masks = to_words(parsed, pattern.mask);
  const auto values = to_words(parsed, pattern.value);
  Prefilter prefilter;
  for (std::size_t slot = 0; slot < words.size(); ++slot) {
    prefilter.masks[slot] = masks[words[slot]];
    prefilter.values[slot] = values[words[slot]];
  }
  return prefilter;
}

}  // namespace minsalt::detail
