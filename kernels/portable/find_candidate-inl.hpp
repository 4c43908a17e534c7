// Runs a prefilter over a kernel's output. Highway includes this once for each target.
#if defined(MINSALT_FIND_CANDIDATE_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef MINSALT_FIND_CANDIDATE_INL
#undef MINSALT_FIND_CANDIDATE_INL
#else
#define MINSALT_FIND_CANDIDATE_INL
#endif

#include <hwy/highway.h>

#include <algorithm>

#include "layout/prefilter.hpp"
#include "layout/rows.hpp"

HWY_BEFORE_NAMESPACE();
namespace minsalt::detail::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

// kSlots is 0 where the number of slots is known only at run time.
template <class Word, std::size_t kSlots>
std::size_t find_in(const Rows& words, const Prefilter& prefilter, std::size_t begin,
                    std::size_t end) {
  using Tag = hn::ScalableTag<Word>;
  constexpr std::size_t kLanes = hn::MaxLanes(Tag());
  const Tag tag;
  const std::size_t slots = kSlots == 0 ? words.format().slots : kSlots;
  const auto* first = reinterpret_cast<const Word*>(words.row(0));
  // Zero in the lanes that pass.
  const auto mismatch = [&](std::size_t row) HWY_ATTR {
    auto bits = hn::Zero(tag);
    for (std::size_t slot = 0; slot < slots; ++slot) {
      const auto word = hn::Load(tag, first + (row * slots + slot) * kLanes);
      bits = hn::Or(bits,
                    hn::Xor(hn::And(word, hn::Set(tag, static_cast<Word>(prefilter.masks[slot]))),
                            hn::Set(tag, static_cast<Word>(prefilter.values[slot]))));
    }
    return bits;
  };

  const std::size_t rows = divide_up(end, kLanes);
  for (std::size_t row = begin / kLanes; row < rows; ++row) {
    // Nearly always no lane passes, so one test serves eight rows.
    for (; row + 8 < rows; row += 8) {
      auto least = mismatch(row);
#pragma GCC unroll 8
      for (std::size_t i = 1; i < 8; ++i) least = hn::Min(least, mismatch(row + i));
      if (!hn::AllFalse(tag, hn::Eq(least, hn::Zero(tag)))) break;
    }
    const auto too_early = hn::FirstN(tag, std::max(begin, row * kLanes) - row * kLanes);
    const auto lane =
        hn::FindFirstTrue(tag, hn::AndNot(too_early, hn::Eq(mismatch(row), hn::Zero(tag))));
    if (lane >= 0) return row * kLanes + static_cast<std::size_t>(lane);
  }
  return end;
}

inline std::size_t find_candidate(const Rows& words, const Prefilter& prefilter, std::size_t begin,
                                  std::size_t end) {
  const bool narrow = words.format().word_bytes == 4;
  if (words.format().slots == 1) {
    return (narrow ? find_in<std::uint32_t, 1> : find_in<std::uint64_t, 1>)(words, prefilter, begin,
                                                                            end);
  }
  return (narrow ? find_in<std::uint32_t, 0> : find_in<std::uint64_t, 0>)(words, prefilter, begin,
                                                                          end);
}

}  // namespace minsalt::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
