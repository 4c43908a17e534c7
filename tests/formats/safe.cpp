#include "minsalt/safe.hpp"

#include <format>

#include "formats/outcomes.hpp"

namespace {

std::vector<std::string> make_owners(std::size_t owner_count) {
  std::vector<std::string> owners(owner_count);
  for (std::size_t i = 0; i < owner_count; ++i) owners[i] = std::format("{:040x}", 0xa0 + i);
  return owners;
}

doctest::String get_safe_error(const SafeOptions& options) { return refusal<Safe>(options); }

}  // namespace

TEST_CASE("the initializer is the ABI encoding of setup, and gives the same job when passed back") {
  const Safe safe({.owners = make_owners(2), .threshold = 2});
  std::string expected = "0xb63e800d";
  for (const char* word : {"100", "2", "0", "160", "fd0732dc9e303f09fcef3a7388ad10a83459ec99", "0",
                           "0", "0", "2", "a0", "a1", "0"}) {
    expected += std::format("{:0>64}", word);
  }
  CHECK(safe.get_call().initializer == expected);
  CHECK(Safe({.initializer = expected}).job().message == safe.job().message);
}

TEST_CASE("a singleton is the same by name and by address") {
  const auto get_stage = [](const char* singleton) {
    return Safe({.owners = make_owners(1), .singleton = singleton}).job().stages.at(0).message;
  };
  CHECK(get_stage("safel2") == get_stage("0x29fcb43b46531bca003ddc8fcb67ffe91900c762"));
  CHECK(get_stage("") == get_stage("Safe"));
  CHECK(get_stage("") != get_stage("SafeL2"));
}

TEST_CASE("owners and thresholds with which setup would revert are refused") {
  const std::string owner(40, 'a');
  CHECK(get_safe_error({.owners = {owner, std::string(40, 'b'), "0x" + std::string(40, 'A')},
                        .threshold = 1}) == Contains("duplicate --owner"));
  CHECK(get_safe_error({.owners = {std::string(40, '0')}}) == Contains("reserves"));
  CHECK(get_safe_error({.owners = {std::string(39, '0') + '1'}}) == Contains("reserves"));
  CHECK(get_safe_error({.owners = make_owners(2)}) == Contains("missing --threshold"));
  CHECK(get_safe_error({.owners = make_owners(2), .threshold = 0}) == Contains("expected 1 to 2"));
  CHECK(get_safe_error({.owners = make_owners(2), .threshold = 3}) == Contains("expected 1 to 2"));
  CHECK(get_safe_error({.owners = make_owners(kMaxSafeOwnerCount), .threshold = 1}) == "accepted");
  CHECK(get_safe_error({.owners = make_owners(kMaxSafeOwnerCount + 1), .threshold = 1}) ==
        Contains("limit"));
}

TEST_CASE("an initializer that is missing, ambiguous or not a call is refused") {
  CHECK(get_safe_error({}) == Contains("exactly one"));
  CHECK(get_safe_error({.owners = make_owners(1), .initializer = "ab"}) == Contains("exactly one"));
  CHECK(get_safe_error({.threshold = 1, .initializer = "ab"}) == Contains("require --owner"));
  CHECK(get_safe_error({.initializer = "0x"}) == Contains("any account"));
  CHECK(get_safe_error({.initializer = std::string(64, '1')}) == Contains("--initializer-hash"));
}

TEST_CASE("the default proxy code hash applies only to the default factory and singletons") {
  const std::string other(40, '1');
  CHECK(get_safe_error({.initializer = "ab", .deployer = other}) == Contains("missing proxy code"));
  CHECK(get_safe_error({.initializer = "ab", .singleton = other}) ==
        Contains("missing proxy code"));
  CHECK(get_safe_error({.initializer = "ab", .singleton = "l2"}) == Contains("Safe, SafeL2 or"));
  CHECK(get_safe_error({.initializer = "ab", .init_code = "60"}) ==
        Contains("requires --singleton"));
  CHECK(get_safe_error(
            {.initializer = "ab", .singleton = "SafeL2", .init_code_hash = std::string(64, '1')}) ==
        Contains("excludes"));
}

TEST_CASE("proxy code that the factory cannot have is refused") {
  const auto get_error = [](const std::string& deployer, const std::string& code) {
    return get_safe_error(
        {.owners = make_owners(1), .deployer = deployer, .singleton = "Safe", .init_code = code});
  };
  const std::string other(40, '1');
  CHECK(get_error(other, "6080") == "accepted");
  CHECK(get_error("", "6080") == Contains("differs from the proxyCreationCode()"));
  CHECK(get_error(other, std::format("{:064x}{:064x}{:0<64}", 32, 2, "6080")) ==
        Contains("ABI-encoded"));
  CHECK(get_error(other, R"({"abi": [], "bytecode": "0x60"})") ==
        Contains("unexpected --singleton"));
  CHECK(get_safe_error({.owners = make_owners(1),
                        .init_code_hash = "1856e0ee08399d74e0ea0b03adca210a"
                                          "eade6f748969ac023cdcb4dd62dcaf5f"}) ==
        Contains("without the singleton"));
}
