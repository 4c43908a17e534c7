#include "minsalt/bitcoin.hpp"

#include <algorithm>

#include "formats/outcomes.hpp"
#include "minsalt/parse.hpp"

namespace {

std::string header_with_target(std::string_view compact) {
  std::string bits = parse_hex("bits", compact);
  std::ranges::reverse(bits);
  return std::string(144, '7') + to_hex(bits) + "ffffffff";
}

std::string target_of(std::string_view compact) {
  const std::string hex = BitcoinHeader(header_with_target(compact)).job().below;
  REQUIRE(hex.size() == 64);
  return hex.substr(hex.find_first_not_of('0'));
}

}  // namespace

TEST_CASE("a compact target is its three bytes, shifted to the length that the first one gives") {
  CHECK(target_of("1d00ffff") == "ffff" + std::string(52, '0'));
  CHECK(target_of("04654321") == "65432100");
  CHECK(target_of("03654321") == "654321");
  CHECK(target_of("02654321") == "6543");
  CHECK(target_of("01654321") == "65");
  CHECK(target_of("207fffff") == "7fffff" + std::string(58, '0'));
  CHECK(target_of("2100ffff") == "ffff" + std::string(60, '0'));
  CHECK(target_of("220000ff") == "ff" + std::string(62, '0'));
}

TEST_CASE("a negative, zero or overflowing target is refused") {
  for (const char* bits : {"1d80ffff", "01810000"}) {
    CHECK(refusal<BitcoinHeader>(header_with_target(bits)) == Contains("is negative"));
  }
  for (const char* bits : {"00000000", "00654321", "1d000000", "1d800000", "0100ffff"}) {
    CHECK(refusal<BitcoinHeader>(header_with_target(bits)) == Contains("is zero"));
  }
  for (const char* bits : {"21010000", "22000100", "23000001", "ff7fffff"}) {
    CHECK(refusal<BitcoinHeader>(header_with_target(bits)) == Contains("overflows"));
  }
}

TEST_CASE("the finished header has the nonce in its last four bytes, lowest first") {
  const std::string given = header_with_target("207fffff");
  CHECK(BitcoinHeader(given).header({.salt = 0x01020304}) == given.substr(0, 152) + "04030201");
}
