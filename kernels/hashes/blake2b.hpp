// BLAKE2b (RFC 7693), with no key and a digest of 64 bytes.
#pragma once

#include <cryptopp/blake2.h>

#include <algorithm>
#include <cstdint>
#include <string>

#include "hashes/sha2.hpp"
#include "hashes/word.hpp"
#include "minsalt/job.hpp"

namespace minsalt::detail {

struct Blake2b {
  static constexpr Hash kId = Hash::blake2b;
  static constexpr std::string_view kName = "blake2b";
  using Reference = CryptoPP::BLAKE2b;
  using Word = std::uint64_t;
  static constexpr std::size_t kMessageWords = 16;
  /// The message's words, then the byte counter and the final-block flag.
  static constexpr std::size_t kBlockWords = kMessageWords + 2;
  static constexpr std::size_t kDigestWords = 8;
  static constexpr bool kBigEndian = false;
  static constexpr ChainCounts kChainCounts{1, 1};
  static constexpr std::array<Word, 8> kInitial = [] {
    std::array<Word, 8> words = kPrimeSquareRoots;
    words[0] ^= 0x0101'0040;  // The parameter block: depth 1, fanout 1, no key, 64 bytes.
    return words;
  }();
  static constexpr std::array<unsigned, kDigestWords> kFinishOrder{0, 1, 2, 3, 4, 5, 6, 7};

  // The order in which each round reads the message's words, one to a hex digit from the left.
  static constexpr std::array<std::uint64_t, 10> kPermutations{
      0x0123'4567'89ab'cdef, 0xea48'9fd6'1c02'b753, 0xb8c0'52fd'ae36'7194, 0x7931'dcbe'265a'40f8,
      0x9057'24af'e1bc'683d, 0x2c6a'0b83'4d75'fe19, 0xc51f'ed4a'0763'928b, 0xdb7e'c139'50f4'862a,
      0x6fe9'b308'c2d7'14a5, 0xa284'7615'fb9e'3cd0};

  static std::string pad(const std::string& rest, std::uint64_t offset) {
    constexpr std::size_t kMessageBytes = kMessageWords * sizeof(Word);
    std::string blocks;
    for (std::size_t begin = 0; begin < rest.size(); begin += kMessageBytes) {
      const std::size_t end = std::min(begin + kMessageBytes, rest.size());
      blocks.append(rest, begin, end - begin).append(kMessageBytes - (end - begin), '\0');
      for (std::size_t i = 0; i < sizeof(Word); ++i)
        blocks += static_cast<char>((offset + end) >> 8 * i);
      blocks.append(sizeof(Word), end == rest.size() ? '\xff' : '\0');
    }
    return blocks;
  }

  template <class W>
  static void compress(std::array<W, 8>& state, const std::array<W, kBlockWords>& block) {
    std::array<W, 16> v;
    repeat<8>([&](auto i) {
      v[i] = state[i];
      v[8 + i] = W(kPrimeSquareRoots[i]);
    });
    v[12] = v[12] ^ block[kMessageWords];
    v[14] = v[14] ^ block[kMessageWords + 1];
    for (std::size_t round = 0; round < 12; ++round) {
      const std::uint64_t permutation = kPermutations[round % 10];
      // The mixing function on the four columns, then on the four diagonals.
      repeat<8>([&](auto i) {
        const auto at = [&](std::size_t row) -> W& { return v[4 * row + (i + i / 4 * row) % 4]; };
        mix<32, 24>(at(0), at(1), at(2), at(3), block[permutation >> (60 - 8 * i) & 15]);
        mix<16, 63>(at(0), at(1), at(2), at(3), block[permutation >> (56 - 8 * i) & 15]);
      });
    }
    repeat<8>([&](auto i) { state[i] = state[i] ^ v[i] ^ v[8 + i]; });
  }

 private:
  // Half of the mixing function, which rotates `d` and then `b` right by these counts.
  template <int kFirst, int kSecond, class W>
  static void mix(W& a, W& b, W& c, W& d, const W& word) {
    a = a + word + b;
    d = rotl<64 - kFirst>(d ^ a);
    c = c + d;
    b = rotl<64 - kSecond>(b ^ c);
  }
};

}  // namespace minsalt::detail
