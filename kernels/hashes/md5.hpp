// MD5 (RFC 1321).
#pragma once

#define CRYPTOPP_ENABLE_NAMESPACE_WEAK 1
#include <cryptopp/md5.h>

#include <cstdint>

#include "hashes/padding.hpp"
#include "hashes/word.hpp"
#include "minsalt/job.hpp"

namespace minsalt::detail {

struct Md5 {
  static constexpr Hash kId = Hash::md5;
  static constexpr std::string_view kName = "md5";
  using Reference = CryptoPP::Weak::MD5;
  using Word = std::uint32_t;
  static constexpr std::size_t kBlockWords = 16;
  static constexpr std::size_t kMessageWords = kBlockWords;
  static constexpr std::size_t kDigestWords = 4;
  static constexpr bool kBigEndian = false;
  static constexpr ChainCounts kChainCounts{3, 5};
  static constexpr std::array<Word, 4> kInitial{0x67452301, 0xefcdab89, 0x98badcfe, 0x10325476};
  static constexpr std::array<unsigned, kDigestWords> kFinishOrder{0, 3, 2, 1};

  // floor(2^32 * |sin(i + 1)|)
  static constexpr std::array<Word, 64> kSines{
      0xd76aa478, 0xe8c7b756, 0x242070db, 0xc1bdceee, 0xf57c0faf, 0x4787c62a, 0xa8304613,
      0xfd469501, 0x698098d8, 0x8b44f7af, 0xffff5bb1, 0x895cd7be, 0x6b901122, 0xfd987193,
      0xa679438e, 0x49b40821, 0xf61e2562, 0xc040b340, 0x265e5a51, 0xe9b6c7aa, 0xd62f105d,
      0x02441453, 0xd8a1e681, 0xe7d3fbc8, 0x21e1cde6, 0xc33707d6, 0xf4d50d87, 0x455a14ed,
      0xa9e3e905, 0xfcefa3f8, 0x676f02d9, 0x8d2a4c8a, 0xfffa3942, 0x8771f681, 0x6d9d6122,
      0xfde5380c, 0xa4beea44, 0x4bdecfa9, 0xf6bb4b60, 0xbebfbc70, 0x289b7ec6, 0xeaa127fa,
      0xd4ef3085, 0x04881d05, 0xd9d4d039, 0xe6db99e5, 0x1fa27cf8, 0xc4ac5665, 0xf4292244,
      0x432aff97, 0xab9423a7, 0xfc93a039, 0x655b59c3, 0x8f0ccc92, 0xffeff47d, 0x85845dd1,
      0x6fa87e4f, 0xfe2ce6e0, 0xa3014314, 0x4e0811a1, 0xf7537e82, 0xbd3af235, 0x2ad7d2bb,
      0xeb86d391};

  static std::string pad(std::string rest, std::uint64_t offset) {
    return pad_with_length<Md5>(std::move(rest), offset);
  }

  template <class W>
  static void compress(std::array<W, 4>& state, const std::array<W, kBlockWords>& block) {
    std::array<W, 4> v = state;
    round<1, 0, 7, 12, 17, 22>(v, block, 0,
                               [](const W& b, const W& c, const W& d) { return choose(b, c, d); });
    round<5, 1, 5, 9, 14, 20>(v, block, 16,
                              [](const W& b, const W& c, const W& d) { return choose(d, b, c); });
    round<3, 5, 4, 11, 16, 23>(v, block, 32,
                               [](const W& b, const W& c, const W& d) { return b ^ (c ^ d); });
    round<7, 0, 6, 10, 15, 21>(v, block, 48,
                               [](const W& b, const W& c, const W& d) { return c ^ (b | ~d); });
    repeat<4>([&](auto i) { state[i] = state[i] + v[i]; });
  }

 private:
  // Step i of a round reads the message word kStride * i + kFirst.
  template <std::size_t kStride, std::size_t kFirst, int... kShift, class W, class Mix>
  static void round(std::array<W, 4>& v, const std::array<W, kBlockWords>& block, std::size_t start,
                    const Mix& mix) {
    for (std::size_t group = 0; group < 16; group += 4) {
      repeat<4>([&](auto j) {
        const std::size_t i = group + j;
        W& a = v[(4 - j) % 4];
        const W& b = v[(5 - j) % 4];
        const W sum = a + W(kSines[start + i]) + block[(kStride * i + kFirst) % 16];
        a = b + rotl<std::array{kShift...}[j]>(sum + mix(b, v[(6 - j) % 4], v[(7 - j) % 4]));
      });
    }
  }
};

}  // namespace minsalt::detail
