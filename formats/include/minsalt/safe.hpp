// Safe accounts: the `saltNonce` for which SafeProxyFactory deploys at an address of your choice.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "minsalt/ethereum.hpp"

namespace [[gnu::visibility("default")]] minsalt {

inline constexpr std::size_t kMaxSafeOwnerCount = 1000;

/// The defaults are the canonical deployment of Safe 1.4.1. Specify exactly one of `owners`,
/// `initializer` and `initializer_hash`. A field without a comment is as in Create2Options.
struct SafeOptions {
  /// Addresses, in the order in which the initializer lists them.
  std::vector<std::string> owners{};
  /// The number of owners that must sign. Required with more than one owner.
  std::optional<std::size_t> threshold{};
  /// With `owners`. By default CompatibilityFallbackHandler; the zero address sets none.
  std::string fallback_handler{};
  /// The calldata of `setup`.
  std::string initializer{};
  std::string initializer_hash{};

  /// The SafeProxyFactory. Any but the default requires `init_code` or `init_code_hash`.
  std::string deployer{};
  /// "Safe" (the default), "SafeL2", or an address. Excludes `init_code_hash`, which covers it.
  std::string singleton{};
  /// The factory's `proxyCreationCode()`, to which `singleton`, then required, is appended.
  std::string init_code{};
  /// The Keccak-256 of that code followed by the singleton's address as a 32-byte word.
  std::string init_code_hash{};
  /// For `createChainSpecificProxyWithNonce`; without it, `createProxyWithNonce`.
  std::optional<std::uint64_t> chain_id{};
  std::string salt_prefix{};
  std::string salt{};

  std::string prefix{};
  std::string suffix{};
  bool case_sensitive = false;
  std::optional<unsigned> hook_flags{};
};

/// The arguments of the factory call other than the salt, as hex with 0x. The address holds only
/// for these values.
struct SafeCall {
  std::string factory;
  /// Unknown if SafeOptions::init_code_hash was specified.
  std::optional<std::string> singleton;
  /// Unknown if SafeOptions::initializer_hash was specified.
  std::optional<std::string> initializer;
};

/// The deployment of a Safe's proxy. salt_hex() is the `saltNonce`.
class Safe : public Deployment {
 public:
  /// Throws std::invalid_argument, with one line that names the cause.
  explicit Safe(const SafeOptions& options);

  const SafeCall& get_call() const { return call_; }

 private:
  Safe(const SafeOptions& options, SafeCall call);

  SafeCall call_;
};

}  // namespace minsalt
