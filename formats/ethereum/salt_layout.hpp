// The fixed bytes of a salt, and how a factory hashes it.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "ethereum/derivation.hpp"
#include "minsalt/ethereum.hpp"

namespace minsalt::detail {

/// The layout without a guard. Either text may be empty. Throws std::invalid_argument.
SaltLayout parse_salt_layout(std::string_view salt_prefix, std::string_view salt);

/// The fields that Create2Options and Create3Options share.
struct SaltOptions {
  std::string_view salt_prefix;
  std::string_view salt;
  std::optional<SaltHash> salt_hash;
  std::string_view caller;
  std::optional<std::uint64_t> chain_id;
};

template <class Options>
SaltOptions get_salt_options(const Options& options) {
  return {options.salt_prefix, options.salt, options.salt_hash, options.caller, options.chain_id};
}

/// Sets `derivation.salt` by the rule of `options` or else of `derivation.deployer`, and appends
/// warnings. Throws std::invalid_argument if the guard is undetermined or the factory would revert.
void apply_salt_options(const SaltOptions& options, Derivation& derivation);

}  // namespace minsalt::detail
