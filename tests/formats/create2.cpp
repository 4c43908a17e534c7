#include "minsalt/create2.hpp"

#include "formats/outcomes.hpp"
#include "minsalt/parse.hpp"

namespace {

Create2Options add_test_code(Create2Options options) {
  options.init_code = "0x6080";
  return options;
}

}  // namespace

TEST_CASE("the address is the one in EIP-1014's example with a salt that is not zero") {
  const Create2 example(
      {.deployer = "0x00000000000000000000000000000000deadbeef", .init_code = "0xdeadbeef"});
  const Hit hit = ValidJob(example.job()).hash(0xcafebabe);
  CHECK(Create2::address(hit) == "0x60f3f640a8508fC6a86d45DF051962668E1e8AC7");
  CHECK(example.salt_hex(hit) == "0x" + std::string(56, '0') + "cafebabe");
}

TEST_CASE("a case-sensitive search finds the least salt whose checksummed address matches") {
  const Create2 deployment(add_test_code({.prefix = "A", .suffix = "b", .case_sensitive = true}));
  const ValidJob plain(deployment.job());
  std::uint64_t salt = 0;
  for (;; ++salt) {
    const std::string address = Create2::address(plain.hash(salt));
    if (address.starts_with("0xA") && address.ends_with('b')) break;
  }
  CHECK(least_hit(deployment.job()).salt == salt);
  CHECK(plain.probability() == doctest::Approx(1.0 / 1024));
}

TEST_CASE("fixed salt bytes come first, and the counter last") {
  const Create2 bound(add_test_code({.salt_prefix = "0xc0ffee"}));
  const std::string salt = "c0ffee" + std::string(42, '0') + "0102030405060708";
  CHECK(bound.salt_hex({.salt = 0x0102030405060708}) == "0x" + salt);
  CHECK(to_hex(ValidJob(bound.job()).message(0x0102030405060708)).substr(42, 64) == salt);
}

TEST_CASE("hook flags are read as a number, or by the names in either of Uniswap's spellings") {
  CHECK(parse_hook_flags("192") == 192);
  CHECK(parse_hook_flags("0x3fff") == 0x3fff);
  CHECK(parse_hook_flags("beforeSwap,afterSwap") == 192);
  CHECK(parse_hook_flags("before-initialize, after_donate") == 0x2010);
  CHECK(parse_hook_flags("Hooks.BEFORE_SWAP_FLAG | Hooks.BEFORE_SWAP_RETURNS_DELTA_FLAG") == 0x88);
  CHECK(parse_hook_flags("afterRemoveLiquidityReturnDelta") == 1);
  for (const char* bad : {"16384", "", "beforeSwap,", "swap", "-1"}) {
    CHECK_THROWS_WITH_AS(parse_hook_flags(bad), Contains("hook-flags"), std::invalid_argument);
  }
}

TEST_CASE("conditions that no address can meet are refused by their own names") {
  CHECK(refusal<Create2>(add_test_code({.suffix = "c1", .hook_flags = 0xc0})) ==
        Contains("hook-flags contradict"));
  CHECK(refusal<Create2>(add_test_code({.suffix = "c0c0", .hook_flags = 0xc0})) == "accepted");
  CHECK(refusal<Create2>(add_test_code({.hook_flags = 0x4000})) == Contains("0x3fff"));
  CHECK(refusal<Create2>(add_test_code(
            {.prefix = std::string(40, 'a'), .suffix = "A", .case_sensitive = true})) ==
        Contains("letter case"));
  CHECK(refusal<Create2>(add_test_code({.suffix = std::string(41, 'a'), .case_sensitive = true})) ==
        Contains("41"));
}

TEST_CASE("a ReturnDelta flag is accepted only with the flag of its hook") {
  for (const auto& [delta_bit, hook_bit] : {std::pair{3, 7}, {2, 6}, {1, 10}, {0, 8}}) {
    const unsigned hook = 1U << hook_bit;
    CHECK(refusal<Create2>(add_test_code({.hook_flags = hook | 1U << delta_bit})) == "accepted");
    CHECK(refusal<Create2>(add_test_code({.hook_flags = 0x3fffU & ~hook})) == Contains("requires"));
  }
  CHECK(refusal<Create2>(add_test_code({.hook_flags = 8})) ==
        Contains("beforeSwapReturnDelta (0x8) requires beforeSwap (0x80)"));
}

TEST_CASE("a whole salt makes a job of that one salt, which needs no condition") {
  const Create2 deployment({.deployer = "0x00000000000000000000000000000000deadbeef",
                            .init_code = "0xdeadbeef",
                            .salt = std::string(56, '0') + "cafebabe"});
  CHECK(Create2::address(least_hit(deployment.job())) ==
        "0x60f3f640a8508fC6a86d45DF051962668E1e8AC7");
  CHECK(search(Create2(add_test_code({.prefix = "00000", .salt = std::string(64, 'f')})).job())
            .hits.empty());
}
