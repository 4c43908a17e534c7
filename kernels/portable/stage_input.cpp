#include "portable/stage_input.hpp"

#include <algorithm>
#include <type_traits>

namespace minsalt::detail {
namespace {

// The inner loop has a constant length, so that the compiler vectorizes it.
template <bool kAccumulates, class Source, class Word>
void apply_move(const BitFieldMove& move, const Source* __restrict source, Word* __restrict target,
                std::size_t count) {
  using Wide = std::common_type_t<Source, Word>;
  const int left = std::max(move.shift, 0);
  const int right = std::max(-move.shift, 0);
  const auto mask = static_cast<Word>(move.mask);
  for (std::size_t first = 0; first < count; first += kMoveGroupSize) {
    for (std::size_t i = 0; i < kMoveGroupSize; ++i) {
      const Word bits = static_cast<Word>(Wide{source[first + i]} << left >> right) & mask;
      target[first + i] = kAccumulates ? target[first + i] | bits : bits;
    }
  }
}

template <class Source, class Word>
void apply_moves(std::span<const BitFieldMove> moves, const std::byte* digests, std::byte* words,
                 std::size_t stride, std::size_t count) {
  auto* target = reinterpret_cast<Word*>(words);
  for (std::size_t i = 0; i < moves.size(); ++i) {
    const Source* source = reinterpret_cast<const Source*>(digests) + moves[i].source * stride;
    if (i > 0 && moves[i].target == moves[i - 1].target) {
      apply_move<true>(moves[i], source, target, count);
    } else {
      if (i > 0) target += stride;
      apply_move<false>(moves[i], source, target, count);
    }
  }
}

template <class Source>
auto select_move_function(std::size_t word_bytes) {
  return word_bytes == 4 ? apply_moves<Source, std::uint32_t> : apply_moves<Source, std::uint64_t>;
}

}  // namespace

std::vector<std::size_t> get_variable_words(const StageLayout& stage) {
  std::vector<std::size_t> words;
  for (const BitFieldMove& move : stage.moves) {
    if (words.empty() || words.back() != move.target) words.push_back(move.target);
  }
  return words;
}

void move_digest_bits(const StageLayout& stage, std::size_t digest_word_bytes,
                      const std::byte* digests, std::byte* words, std::size_t stride,
                      std::size_t message_count) {
  const auto apply = digest_word_bytes == 4
                         ? select_move_function<std::uint32_t>(stage.shape.word_bytes)
                         : select_move_function<std::uint64_t>(stage.shape.word_bytes);
  apply(stage.moves, digests, words, stride, message_count);
}

}  // namespace minsalt::detail
