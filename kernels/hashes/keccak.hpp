// Keccak-256 and SHA3-256 (FIPS 202), which differ only in their padding.
#pragma once

#include <cryptopp/keccak.h>
#include <cryptopp/sha3.h>

#include <cstdint>
#include <string>

#include "hashes/word.hpp"
#include "minsalt/job.hpp"

namespace minsalt::detail {

/// The sponge with a capacity of 512 bits.
struct KeccakSponge {
  using Word = std::uint64_t;
  static constexpr std::size_t kBlockWords = 17;
  static constexpr std::size_t kMessageWords = kBlockWords;
  static constexpr std::size_t kDigestWords = 4;
  static constexpr bool kBigEndian = false;
  static constexpr ChainCounts kChainCounts{1, 1};
  static constexpr std::array<Word, 25> kInitial{};
  static constexpr std::array<unsigned, kDigestWords> kFinishOrder{1, 2, 3, 0};

  // Iota's constants come from a shift register with the polynomial x^8 + x^6 + x^5 + x^4 + 1.
  static constexpr std::array<Word, 24> kIota = [] {
    std::array<Word, 24> constants{};
    unsigned bits = 1;
    for (Word& constant : constants) {
      for (unsigned j = 0; j < 7; ++j) {
        constant |= Word{bits & 1} << ((1U << j) - 1);
        bits = bits << 1 ^ (bits >> 7) * 0x171;
      }
    }
    return constants;
  }();

  // Rho's rotation of the lane x + 5y.
  static constexpr std::array<int, 25> kRho = [] {
    std::array<int, 25> turns{};
    std::size_t x = 1;
    std::size_t y = 0;
    for (int t = 1; t <= 24; ++t) {
      turns[x + 5 * y] = t * (t + 1) / 2 % 64;
      x = std::exchange(y, (2 * x + 3 * y) % 5);
    }
    return turns;
  }();

  template <class W>
  static void compress(std::array<W, 25>& a, const std::array<W, kBlockWords>& block) {
    repeat<kBlockWords>([&](auto i) { a[i] = a[i] ^ block[i]; });
    // The offsets add up to 4 * 28 + 20 * 20 = 512, so the state ends unrotated.
    for (int i = 0; i < 4; ++i) apply_round<28>(a, i, 28 * (i + 1));
    for (int i = 4; i < 24; ++i) apply_round<20>(a, i, 4 * 28 + 20 * (i - 3));
  }

 protected:
  /// `first_byte` holds the domain bits and the padding's first bit.
  static std::string pad_sponge(std::string rest, char first_byte) {
    constexpr std::size_t kRate = kBlockWords * sizeof(Word);
    rest += first_byte;
    rest.resize((rest.size() + kRate - 1) / kRate * kRate);
    rest.back() = static_cast<char>(rest.back() | '\x80');
    return rest;
  }

 private:
  // A round commutes with rotating every lane, so rho may add any kOffset to all its counts if
  // iota's constant is rotated by the `total_offset` so far. With 20 or 28, four of the counts are
  // whole bytes in place of three, and AVX2 has one instruction for those. With 20 three are 0 or
  // ±1 in place of two, and those are cheaper on a GPU.
  template <int kOffset, class W>
  static void apply_round(std::array<W, 25>& a, int round, int total_offset) {
    std::array<W, 5> parity;
    repeat<5>([&](auto x) { parity[x] = a[x] ^ a[x + 5] ^ a[x + 10] ^ a[x + 15] ^ a[x + 20]; });
    std::array<W, 5> theta;
    repeat<5>([&](auto x) { theta[x] = parity[(x + 4) % 5] ^ rotl<1>(parity[(x + 1) % 5]); });
    // Row by row, so that few values are live and rotations overlap with logic.
    std::array<W, 25> next;
    repeat<5>([&](auto y) {
      std::array<W, 5> row;
      repeat<5>([&](auto x) {
        constexpr std::size_t kColumn = (x + 3 * decltype(y)::value) % 5;
        constexpr std::size_t kLane = kColumn + 5 * x;
        row[x] = rotl<(kRho[kLane] + kOffset) % 64>(a[kLane] ^ theta[kColumn]);
      });
      repeat<5>([&](auto x) { next[x + 5 * y] = row[x] ^ (~row[(x + 1) % 5] & row[(x + 2) % 5]); });
    });
    a = next;
    a[0] = a[0] ^ W(std::rotl(kIota[static_cast<std::size_t>(round)], total_offset));
  }
};

struct Keccak256 : KeccakSponge {
  static constexpr Hash kId = Hash::keccak256;
  static constexpr std::string_view kName = "keccak256";
  using Reference = CryptoPP::Keccak_256;

  static std::string pad(std::string rest, std::uint64_t /*offset*/) {
    return pad_sponge(std::move(rest), '\x01');
  }
};

struct Sha3 : KeccakSponge {
  static constexpr Hash kId = Hash::sha3_256;
  static constexpr std::string_view kName = "sha3-256";
  using Reference = CryptoPP::SHA3_256;

  static std::string pad(std::string rest, std::uint64_t /*offset*/) {
    return pad_sponge(std::move(rest), '\x06');
  }
};

}  // namespace minsalt::detail
