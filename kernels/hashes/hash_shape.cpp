#include "hashes/hash_shape.hpp"

#include <algorithm>
#include <stdexcept>

#include "hashes/hashes.hpp"

namespace minsalt::detail {
namespace {

template <class H>
constexpr auto kInitialState = [] {
  std::array<std::uint64_t, H::kInitial.size()> words{};
  std::ranges::copy(H::kInitial, words.begin());
  return words;
}();

template <class H>
// NOLINTNEXTLINE(performance-unnecessary-value-param): most hashes pad `rest` in place.
std::string pad_message(std::string rest, std::uint64_t offset) {
  return H::pad(std::move(rest), offset);  // NOLINT(performance-move-const-arg)
}

template <class H>
void compress_scalar(std::span<std::uint64_t> words, std::span<const std::uint64_t> block_words) {
  using Word = H::Word;
  State<H, Word> state;
  Block<H, Word> block;
  for (std::size_t i = 0; i < state.size(); ++i) state[i] = static_cast<Word>(words[i]);
  for (std::size_t i = 0; i < block.size(); ++i) block[i] = static_cast<Word>(block_words[i]);
  H::compress(state, block);
  std::ranges::copy(state, words.begin());
}

constexpr auto kHashShapes = [] {
  std::size_t index = 0;
  return map_hashes([&]<class H>(H) {
    static_assert(H::kInitial.size() <= kMaxStateWords && H::kBlockWords <= kMaxBlockWords);
    constexpr std::size_t kWordBytes = sizeof(typename H::Word);
    return HashShape{.hash = H::kId,
                     .name = H::kName,
                     .index = index++,
                     .word_bytes = kWordBytes,
                     .block_words = H::kBlockWords,
                     .message_words = H::kMessageWords,
                     .state_words = H::kInitial.size(),
                     .digest_bytes = kWordBytes * H::kDigestWords,
                     .big_endian = H::kBigEndian,
                     .finish_order = H::kFinishOrder,
                     .initial_state = kInitialState<H>,
                     .pad = pad_message<H>,
                     .compress = compress_scalar<H>};
  });
}();

}  // namespace

std::span<const HashShape> get_hash_shapes() { return kHashShapes; }

const HashShape& shape_of(Hash hash) {
  const auto* const shape = std::ranges::find(kHashShapes, hash, &HashShape::hash);
  if (shape == kHashShapes.end()) throw std::invalid_argument("hash: not a value of minsalt::Hash");
  return *shape;
}

}  // namespace minsalt::detail
