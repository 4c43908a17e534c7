// Each hash is written once, over a word type W. W is made from the hash's integer type, and has
// + & | ^ ~, rotl<n> and shr<n>. It is that integer itself, a bundle of vectors (portable/), or
// a node of a program that is being traced (compiler/).
#pragma once

#include <array>
#include <bit>
#include <concepts>
#include <cstddef>
#include <utility>

namespace minsalt::detail {

/// How many vectors a portable kernel hashes together, by the processor's vector register count.
struct ChainCounts {
  std::size_t with_16_registers = 1;
  std::size_t with_32_registers = 1;
};

template <int kBits, std::unsigned_integral T>
constexpr T rotl(T x) {
  return std::rotl(x, kBits);
}

template <int kBits, std::unsigned_integral T>
constexpr T shr(T x) {
  return x >> kBits;
}

/// Each bit of `x` picks the bit of `one` or of `zero`.
template <class W>
W choose(const W& x, const W& one, const W& zero) {
  return zero ^ (x & (one ^ zero));
}

/// In SHA-256 one round's `a ^ b` is the next one's `b ^ c`, so this form costs three operations.
template <class W>
W majority(const W& a, const W& b, const W& c) {
  return b ^ ((a ^ b) & (b ^ c));
}

/// Calls `step` with 0 to kCount - 1, each as a compile-time constant.
template <std::size_t kCount, class Step>
void repeat(const Step& step) {
  [&]<std::size_t... kIndex>(std::index_sequence<kIndex...>) {
    (step(std::integral_constant<std::size_t, kIndex>{}), ...);
  }(std::make_index_sequence<kCount>{});
}

}  // namespace minsalt::detail
