// SHA-1 (FIPS 180-4).
#pragma once

#include <cryptopp/sha.h>

#include <cstdint>

#include "hashes/padding.hpp"
#include "hashes/word.hpp"
#include "minsalt/job.hpp"

namespace minsalt::detail {

struct Sha1 {
  static constexpr Hash kId = Hash::sha1;
  static constexpr std::string_view kName = "sha1";
  using Reference = CryptoPP::SHA1;
  using Word = std::uint32_t;
  static constexpr std::size_t kBlockWords = 16;
  static constexpr std::size_t kMessageWords = kBlockWords;
  static constexpr std::size_t kDigestWords = 5;
  static constexpr bool kBigEndian = true;
  static constexpr ChainCounts kChainCounts{2, 3};
  static constexpr std::array<Word, 5> kInitial{0x67452301, 0xefcdab89, 0x98badcfe, 0x10325476,
                                                0xc3d2e1f0};
  static constexpr std::array<unsigned, kDigestWords> kFinishOrder{4, 3, 2, 1, 0};

  static std::string pad(std::string rest, std::uint64_t offset) {
    return pad_with_length<Sha1>(std::move(rest), offset);
  }

  template <class W>
  static void compress(std::array<W, 5>& state, const std::array<W, kBlockWords>& block) {
    const auto parity = [](const W& b, const W& c, const W& d) { return b ^ c ^ d; };
    std::array<W, 5> v = state;
    std::array<W, 16> w = block;
    round(v, w, 0, 0x5a827999, [](const W& b, const W& c, const W& d) { return choose(b, c, d); });
    round(v, w, 20, 0x6ed9eba1, parity);
    round(v, w, 40, 0x8f1bbcdc,
          [](const W& b, const W& c, const W& d) { return majority(b, c, d); });
    round(v, w, 60, 0xca62c1d6, parity);
    repeat<5>([&](auto i) { state[i] = state[i] + v[i]; });
  }

 private:
  template <class W, class Mix>
  static void round(std::array<W, 5>& v, std::array<W, 16>& w, std::size_t start, Word constant,
                    const Mix& mix) {
    for (std::size_t group = start; group < start + 20; group += 5) {
      repeat<5>([&](auto j) {
        const std::size_t i = group + j;
        if (i >= 16) {
          w[i % 16] = rotl<1>(w[i % 16] ^ w[(i + 2) % 16] ^ w[(i + 8) % 16] ^ w[(i + 13) % 16]);
        }
        // The variables a to e move one place each step; here the names move instead.
        const auto at = [&](std::size_t letter) -> W& { return v[(5 + letter - j) % 5]; };
        const W sum = at(4) + W(constant) + w[i % 16] + mix(at(1), at(2), at(3));
        at(4) = sum + rotl<5>(at(0));
        at(1) = rotl<30>(at(1));
      });
    }
  }
};

}  // namespace minsalt::detail
