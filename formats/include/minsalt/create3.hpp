// CREATE3: a factory deploys a fixed proxy with CREATE2, and the proxy deploys the contract with
// CREATE, so the address is independent of the contract's code.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "minsalt/ethereum.hpp"

namespace [[gnu::visibility("default")]] minsalt {

/// A field without a comment is as in Create2Options.
struct Create3Options {
  /// The factory. Required.
  std::string deployer{};
  /// The Keccak-256 of the proxy's init code. By default that of Solady, Solmate and CreateX.
  std::string proxy_code_hash{};
  std::string salt_prefix{};

  std::string prefix{};
  std::string suffix{};
  bool case_sensitive = false;
  std::optional<unsigned> hook_flags{};

  std::optional<SaltHash> salt_hash{};
  std::string caller{};
  std::optional<std::uint64_t> chain_id{};
  std::string salt{};
};

/// A deployment at `keccak256(0xd694 ‖ proxy address ‖ 0x01)`.
class Create3 : public Deployment {
 public:
  /// Throws std::invalid_argument, with one line that names the cause.
  explicit Create3(const Create3Options& options);
};

}  // namespace minsalt
