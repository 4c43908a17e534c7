// Ethereum's CREATE2 (EIP-1014): the salt that deploys a contract at an address of your choice.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "minsalt/ethereum.hpp"

namespace [[gnu::visibility("default")]] minsalt {

/// Every text is hex, with or without 0x. An empty one is not set. An address in mixed case must
/// have a valid EIP-55 checksum.
struct Create2Options {
  /// The contract that executes CREATE2. By default the factory of Foundry's scripts.
  std::string deployer{};
  /// The linked creation code, as hex or as the JSON text of a Foundry or Hardhat artifact.
  /// Specify this or its hash.
  std::string init_code{};
  std::string init_code_hash{};
  /// The salt's leading bytes, which are padded with zeros to kMaxSaltPrefixBytes.
  std::string salt_prefix{};

  /// The address starts with these digits.
  std::string prefix{};
  /// The address ends with these digits.
  std::string suffix{};
  /// The letters of the conditions must have their case in the checksummed address.
  bool case_sensitive = false;
  /// Uniswap v4: `address & 0x3fff == hook_flags`. A ReturnDelta flag requires its hook's flag.
  std::optional<unsigned> hook_flags{};

  /// ABI-encoded arguments, which are appended to `init_code`.
  std::string constructor_args{};
  /// By default the rule of `deployer` if it is CreateX or CREATE3Factory, and otherwise none.
  std::optional<SaltHash> salt_hash{};
  /// The factory's `msg.sender`. Unless the rule is SaltHash::caller, it starts the default salt.
  std::string caller{};
  /// For SaltHash::createx: the only chain on which the salt gives the address.
  std::optional<std::uint64_t> chain_id{};
  /// A whole 32-byte salt, in place of `salt_prefix`. The job's range is then this one salt.
  std::string salt{};
};

/// A deployment at `keccak256(0xff ‖ deployer ‖ salt ‖ keccak256(init code))`.
class Create2 : public Deployment {
 public:
  /// Throws std::invalid_argument, with one line that names the cause.
  explicit Create2(const Create2Options& options);
};

}  // namespace minsalt
