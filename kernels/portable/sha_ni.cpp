#include "portable/sha_ni.hpp"

#ifdef __x86_64__
#include <immintrin.h>

#include "hashes/sha2.hpp"

// NOLINTBEGIN(*-avoid-c-arrays): std::array drops a vector type's attributes.
namespace minsalt::detail {
namespace {

// Between four words of four messages, and four messages of four words.
inline void transpose(__m128i (&v)[4]) {
  const __m128i low01 = _mm_unpacklo_epi32(v[0], v[1]);
  const __m128i low23 = _mm_unpacklo_epi32(v[2], v[3]);
  const __m128i high01 = _mm_unpackhi_epi32(v[0], v[1]);
  const __m128i high23 = _mm_unpackhi_epi32(v[2], v[3]);
  v[0] = _mm_unpacklo_epi64(low01, low23);
  v[1] = _mm_unpackhi_epi64(low01, low23);
  v[2] = _mm_unpacklo_epi64(high01, high23);
  v[3] = _mm_unpackhi_epi64(high01, high23);
}

// The instructions keep the state in two vectors, with these words from the lowest lane up.
constexpr std::size_t kStateOrder[2][4] = {{5, 4, 1, 0}, {7, 6, 3, 2}};

}  // namespace

[[gnu::target("sha,sse4.1")]] void compress_sha256_ni(std::uint32_t* state,
                                                      const std::uint32_t* block) {
  auto* words = reinterpret_cast<__m128i*>(state);
  __m128i half[2][4];
  __m128i w[4][4];
#pragma GCC unroll 4
  for (std::size_t part = 0; part < 4; ++part) {
#pragma GCC unroll 4
    for (std::size_t i = 0; i < 4; ++i) {
      w[part][i] = reinterpret_cast<const __m128i*>(block)[4 * part + i];
      if (part < 2) half[part][i] = words[kStateOrder[part][i]];
    }
    transpose(w[part]);
    if (part < 2) transpose(half[part]);
  }

#pragma GCC unroll 16
  for (std::size_t group = 0; group < 16; ++group) {
    const __m128i roots =
        _mm_loadu_si128(reinterpret_cast<const __m128i*>(&Sha256::kRoots[4 * group]));
#pragma GCC unroll 4
    for (std::size_t m = 0; m < 4; ++m) {
      __m128i& four = w[group % 4][m];
      if (group >= 4) {
        const __m128i last = w[(group + 3) % 4][m];
        four = _mm_add_epi32(_mm_sha256msg1_epu32(four, w[(group + 1) % 4][m]),
                             _mm_alignr_epi8(last, w[(group + 2) % 4][m], 4));
        four = _mm_sha256msg2_epu32(four, last);
      }
      const __m128i sums = _mm_add_epi32(four, roots);
      half[1][m] = _mm_sha256rnds2_epu32(half[1][m], half[0][m], sums);
      half[0][m] = _mm_sha256rnds2_epu32(half[0][m], half[1][m], _mm_shuffle_epi32(sums, 0x0e));
    }
  }

#pragma GCC unroll 2
  for (std::size_t part = 0; part < 2; ++part) {
    transpose(half[part]);
#pragma GCC unroll 4
    for (std::size_t i = 0; i < 4; ++i) {
      __m128i& word = words[kStateOrder[part][i]];
      word = _mm_add_epi32(word, half[part][i]);
    }
  }
}

}  // namespace minsalt::detail
// NOLINTEND(*-avoid-c-arrays)
#endif
