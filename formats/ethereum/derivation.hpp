// The description of an address derivation, which each Ethereum format builds from its options.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace minsalt::detail {

/// The bytes that a factory hashes around the salt that it is passed.
struct SaltGuard {
  std::string before{};
  std::string after{};
};

struct SaltLayout {
  /// The kMaxSaltPrefixBytes bytes before the counter.
  std::string prefix{};
  /// The counter, if the whole salt was specified.
  std::optional<std::uint64_t> fixed_counter{};
  std::optional<SaltGuard> guard{};
};

struct AddressCondition {
  std::string prefix;
  std::string suffix;
  bool case_sensitive = false;
  std::optional<unsigned> hook_flags;
};

template <class Options>
AddressCondition get_address_condition(const Options& options) {
  return {options.prefix, options.suffix, options.case_sensitive, options.hook_flags};
}

struct Derivation {
  /// The address that executes CREATE2, as bytes.
  std::string deployer{};
  /// The hash of the init code that CREATE2 runs, as bytes.
  std::string code_hash{};
  SaltLayout salt{};
  /// Whether the result is the first contract that the CREATE2 contract creates, as in CREATE3.
  bool has_create3_proxy = false;
  AddressCondition condition{};
  std::vector<std::string> warnings{};
};

}  // namespace minsalt::detail
