#include "minsalt/create3.hpp"

#include "formats/outcomes.hpp"
#include "minsalt/create2.hpp"
#include "minsalt/parse.hpp"

namespace {

constexpr const char* kCreateXAddress = "0xba5Ed099633D3B313e4D5F7bdc1305d3c28ba5Ed";
constexpr const char* kCreate3FactoryAddress = "0x9fBB3DF7C40Da2e5A0dE984fFE2CCB7C47cd0ABf";
constexpr const char* kCallerHex = "cacacacacacacacacacacacacacacacacacacaca";

/// The message that the first stage hashes for the counter 0, without that counter.
std::string get_guard_prefix(Create3Options options) {
  if (options.deployer.empty()) options.deployer = kCreateXAddress;
  const std::string message = ValidJob(Create3(options).job()).message(0);
  return to_hex(message.substr(0, message.size() - 8));
}

doctest::String get_createx_error(Create3Options options) {
  options.deployer = kCreateXAddress;
  return refusal<Create3>(options);
}

doctest::String get_createx_warnings(Create3Options options) {
  options.deployer = kCreateXAddress;
  const Create3 deployment(options);
  std::string text;
  for (const std::string& warning : deployment.get_warnings()) text += warning;
  return text.c_str();
}

}  // namespace

TEST_CASE("CreateX's guard follows from the caller, the chain id and the salt's first 21 bytes") {
  const std::string caller = kCallerHex;
  const std::string zero(40, '0');
  const std::string other(40, '7');
  const std::string caller_word = std::string(24, '0') + caller;
  const std::string chain_word = std::string(60, '0') + "2105";
  CHECK(get_guard_prefix({}) == zero + "00000000");
  CHECK(get_guard_prefix({.caller = caller}) == caller_word + caller + "00000000");
  CHECK(get_guard_prefix({.chain_id = 8453}) == chain_word + zero + "01000000");
  CHECK(get_guard_prefix({.caller = caller, .chain_id = 8453}) ==
        caller_word + chain_word + caller + "01000000");
  CHECK(get_guard_prefix({.salt_prefix = caller + "00ab", .caller = caller, .chain_id = 8453}) ==
        caller_word + caller + "00ab0000");
  CHECK(get_guard_prefix({.salt_prefix = zero + "01", .caller = caller, .chain_id = 8453}) ==
        chain_word + zero + "01000000");
  for (const char* flag : {"00", "01", "02"}) {
    CHECK(get_guard_prefix({.salt_prefix = other + flag, .caller = caller}) ==
          other + flag + "000000");
  }
}

TEST_CASE("a CreateX salt is refused if its guard is undetermined or the contract would revert") {
  const std::string caller = kCallerHex;
  const std::string zero(40, '0');
  CHECK(get_createx_error({.salt_prefix = caller}) == Contains("missing --caller"));
  CHECK(get_createx_error({.salt = std::string(64, '1')}) == Contains("missing --caller"));
  CHECK(get_createx_error({.caller = zero}) == Contains("zero address"));
  for (const std::string& sender : {caller, zero}) {
    CHECK(get_createx_error({.salt_prefix = sender + "01", .caller = caller}) ==
          Contains("missing --chain-id"));
    CHECK(get_createx_error({.salt_prefix = sender + "02", .caller = caller}) ==
          Contains("reverts"));
  }
}

TEST_CASE("a CreateX salt that lacks a protection has a warning") {
  CHECK(get_createx_warnings({.caller = kCallerHex, .chain_id = 1}) == "");
  CHECK(get_createx_warnings({}) == Contains("any account can deploy"));
  CHECK(get_createx_warnings({.salt_prefix = kCallerHex, .caller = kCallerHex, .chain_id = 1}) ==
        Contains("--chain-id has no effect"));
}

TEST_CASE("CREATE3Factory hashes the unpadded caller before the salt") {
  CHECK(get_guard_prefix({.deployer = kCreate3FactoryAddress, .caller = kCallerHex}) ==
        kCallerHex + std::string(48, '0'));
  CHECK(refusal<Create3>(Create3Options{.deployer = kCreate3FactoryAddress}) ==
        Contains("missing --caller"));
}

TEST_CASE("an explicit salt rule overrides that of the factory") {
  const Create3 plain({.deployer = kCreateXAddress, .salt_hash = SaltHash::none});
  CHECK(plain.job().stages.size() == 1);
  CHECK_FALSE(plain.get_guarded_salt_hex({}).has_value());
  CHECK(get_guard_prefix({.deployer = std::string(40, '1'), .salt_hash = SaltHash::createx}) ==
        get_guard_prefix({}));
}

TEST_CASE("the guarded salt gives the same address without the guard") {
  const Create3 guarded({.deployer = kCreateXAddress, .prefix = "ab", .caller = kCallerHex});
  const Hit hit = least_hit(guarded.job());
  const Create3 plain({.deployer = kCreateXAddress,
                       .salt_hash = SaltHash::none,
                       .salt = guarded.get_guarded_salt_hex(hit).value_or("")});
  CHECK(Create3::address(least_hit(plain.job())) == Create3::address(hit));
}

TEST_CASE("without a salt rule, a caller or chain id that would be ignored is refused") {
  CHECK(refusal<Create2>(Create2Options{.init_code = "60", .chain_id = 1}) ==
        Contains("--chain-id requires"));
  CHECK(refusal<Create2>(
            Create2Options{.init_code = "60", .salt_prefix = "01", .caller = kCallerHex}) ==
        Contains("does not start with --caller"));
}
