#include "ethereum/salt_layout.hpp"

#include <format>
#include <stdexcept>

#include "ethereum/address.hpp"
#include "ethereum/factories.hpp"
#include "minsalt/parse.hpp"

namespace minsalt::detail {
namespace {

SaltHash get_factory_salt_hash(std::string_view deployer) {
  const std::string address = format_address(deployer);
  if (address == kCreateX) return SaltHash::createx;
  return address == kCreate3Factory ? SaltHash::caller : SaltHash::none;
}

bool has_explicit_salt(const SaltOptions& options) {
  return !options.salt_prefix.empty() || !options.salt.empty();
}

void apply_plain_rule(const SaltOptions& options, const std::string& caller, SaltLayout& salt) {
  if (!has_explicit_salt(options)) salt.prefix.replace(0, caller.size(), caller);
  if (!salt.prefix.starts_with(caller)) {
    throw std::invalid_argument(
        "--salt-prefix or --salt does not start with --caller; if the factory hashes the caller "
        "into the salt, specify --salt-hash");
  }
}

void apply_caller_rule(const std::string& caller, SaltLayout& salt) {
  if (caller.empty()) {
    throw std::invalid_argument(
        "missing --caller: the factory hashes its caller's address into the salt");
  }
  salt.guard = SaltGuard{.before = caller};
}

// CreateX reads bytes 0 to 19 of the salt as an address, and byte 20 as a flag. The flag counts
// only if the address is the caller or zero.
void apply_createx_rule(const SaltOptions& options, const std::string& caller,
                        Derivation& derivation) {
  std::string& prefix = derivation.salt.prefix;
  if (!has_explicit_salt(options)) {
    prefix.replace(0, caller.size(), caller);
    prefix[kAddressBytes] = static_cast<char>(options.chain_id.has_value());
  }
  const std::string sender = prefix.substr(0, kAddressBytes);
  const auto flag = static_cast<unsigned char>(prefix[kAddressBytes]);
  if (caller.empty() && !is_zero_address(sender)) {
    throw std::invalid_argument(
        "missing --caller: CreateX's guard depends on whether the salt starts with the caller");
  }
  const bool is_caller_bound = sender == caller;
  const bool has_flag = is_caller_bound || is_zero_address(sender);
  if (has_flag && flag > 1) {
    throw std::invalid_argument(std::format(
        "the salt's 21st byte is {:02x}, but after the caller or the zero address CreateX reverts "
        "unless it is 00 or 01",
        flag));
  }

  std::string& guard_prefix = derivation.salt.guard.emplace().before;
  if (is_caller_bound) {
    guard_prefix = encode_abi_word(caller);
  } else if (derivation.has_create3_proxy) {
    derivation.warnings.emplace_back(
        "the salt does not start with --caller, so any account can deploy any code at the address");
  } else if (!caller.empty()) {
    derivation.warnings.emplace_back("--caller has no effect: the salt does not start with it");
  }
  if (has_flag && flag == 1) {
    if (!options.chain_id) {
      throw std::invalid_argument(
          "missing --chain-id: the salt's 21st byte is 01, so CreateX hashes the chain id");
    }
    guard_prefix += encode_abi_word(*options.chain_id);
  } else if (options.chain_id) {
    derivation.warnings.emplace_back(
        "--chain-id has no effect: the salt does not start with the caller or the zero address "
        "followed by 01");
  }
}

}  // namespace

SaltLayout parse_salt_layout(std::string_view salt_prefix, std::string_view salt) {
  if (!salt.empty()) {
    if (!salt_prefix.empty()) {
      throw std::invalid_argument("--salt and --salt-prefix are mutually exclusive");
    }
    const std::string bytes = parse_bytes32("--salt", salt);
    std::uint64_t counter = 0;
    for (const unsigned char byte : bytes.substr(kMaxSaltPrefixBytes))
      counter = counter << 8 | byte;
    return {.prefix = bytes.substr(0, kMaxSaltPrefixBytes), .fixed_counter = counter};
  }
  constexpr std::string_view kOptionName = "--salt-prefix";
  std::string prefix = hex_digits(kOptionName, salt_prefix).size() == kAddressDigits
                           ? parse_address(kOptionName, salt_prefix)
                           : parse_hex(kOptionName, salt_prefix);
  if (prefix.size() > kMaxSaltPrefixBytes) {
    throw_invalid_value(
        kOptionName, salt_prefix,
        std::format("expected at most {} bytes, got {}", kMaxSaltPrefixBytes, prefix.size()));
  }
  prefix.resize(kMaxSaltPrefixBytes);
  return {.prefix = prefix};
}

void apply_salt_options(const SaltOptions& options, Derivation& derivation) {
  derivation.salt = parse_salt_layout(options.salt_prefix, options.salt);
  const SaltHash rule = options.salt_hash.value_or(get_factory_salt_hash(derivation.deployer));
  const std::string caller =
      options.caller.empty() ? "" : parse_address("--caller", options.caller);
  if (rule != SaltHash::none && !caller.empty() && is_zero_address(caller)) {
    throw std::invalid_argument("invalid --caller: the zero address cannot call a factory");
  }
  if (rule != SaltHash::createx && options.chain_id) {
    throw std::invalid_argument(
        "--chain-id requires CreateX as --deployer, or --salt-hash createx");
  }
  if (!options.salt_hash && format_address(derivation.deployer) == kSafeProxyFactory) {
    derivation.warnings.emplace_back(
        "--deployer is SafeProxyFactory, which never deploys at this address: use `safe`");
  }
  if (rule != SaltHash::none && format_address(derivation.deployer) == kFoundryFactory) {
    derivation.warnings.emplace_back(
        "--salt-hash does not apply to Foundry's factory, which uses the salt unchanged: specify "
        "--deployer");
  }
  switch (rule) {
    case SaltHash::none:
      apply_plain_rule(options, caller, derivation.salt);
      break;
    case SaltHash::caller:
      apply_caller_rule(caller, derivation.salt);
      break;
    case SaltHash::createx:
      apply_createx_rule(options, caller, derivation);
      break;
  }
}

}  // namespace minsalt::detail
