// The portable hashing loop. Highway includes this once for each target.
#if defined(MINSALT_HASH_STRIP_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef MINSALT_HASH_STRIP_INL
#undef MINSALT_HASH_STRIP_INL
#else
#define MINSALT_HASH_STRIP_INL
#endif

#include "hashes/hashes.hpp"
#include "layout/layout.hpp"
#include "portable/chains-inl.hpp"
#include "portable/target.hpp"

HWY_BEFORE_NAMESPACE();
namespace minsalt::detail::HWY_NAMESPACE {

// Sanitizers take minutes to compile the flattened rounds, and check the same code without it.
template <class Words, class Message, void (*kRounds)(Words&, const Message&)>
#if !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)
[[gnu::flatten, gnu::noinline]]
#endif
void compress(Words& __restrict state, const Message& __restrict block) {
  kRounds(state, block);
}

template <class H, std::size_t kChains, auto kCompress>
void hash_strip(const Strip& strip) {
  using Word = H::Word;
  using W = Chains<Word, kChains>;
  constexpr std::size_t kBlock = H::kBlockWords;
  const typename W::Tag tag;
  const auto* in = reinterpret_cast<const Word*>(strip.in);
  auto* out = reinterpret_cast<Word*>(strip.out);

  std::array<Block<H, W>, 2> head;
  for (std::size_t i = 0; i < strip.head.size(); ++i) {
    head[i / kBlock][i % kBlock] = W(static_cast<Word>(strip.head[i]));
  }
  for (std::size_t done = 0; done < strip.message_count; done += kChains * W::kLanes) {
    const Word* column = in + done;
    for (const std::size_t word : strip.variable_words) {
      const auto constant = hn::Set(tag, static_cast<Word>(strip.head[word]));
      for (std::size_t chain = 0; chain < kChains; ++chain) {
        head[word / kBlock][word % kBlock].v[chain] =
            hn::Or(constant, hn::LoadU(tag, column + chain * W::kLanes));
      }
      column += strip.in_stride;
    }
    State<H, W> state;
    for (std::size_t i = 0; i < state.size(); ++i) state[i] = W(static_cast<Word>(strip.state[i]));
    for (std::size_t i = 0; i < strip.head.size() / kBlock; ++i) kCompress(state, head[i]);
    for (std::size_t first = 0; first < strip.tail.size() / sizeof(Word); first += kBlock) {
      Block<H, W> block;
      for (std::size_t i = 0; i < kBlock; ++i)
        block[i] = W(load_word<Word>(strip.tail, first + i, H::kBigEndian));
      kCompress(state, block);
    }
    for (std::size_t chain = 0; chain < kChains; ++chain, out += strip.out_vector_stride) {
      Word* target = out;
      for (const unsigned word : strip.output_words) {
        hn::Store(state[word].v[chain], tag, target);
        target += strip.out_word_stride;
      }
    }
  }
}

template <class H>
constexpr Target::Hasher make_hasher() {
  constexpr std::size_t kChains = HWY_TARGET == HWY_AVX3 || HWY_TARGET == HWY_NEON
                                      ? H::kChainCounts.with_32_registers
                                      : H::kChainCounts.with_16_registers;
  using W = Chains<typename H::Word, kChains>;
  static_assert(W::kLanes * kChains <= kMaxGroupSize);
  // Hashes that inherit the same rounds share one instance of compress().
  return {W::kLanes, kChains,
          hash_strip<H, kChains, compress<State<H, W>, Block<H, W>, H::template compress<W>>>};
}

}  // namespace minsalt::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
