#include "ethereum/safe_initializer.hpp"

#include <algorithm>
#include <format>
#include <stdexcept>
#include <vector>

#include "ethereum/address.hpp"
#include "minsalt/parse.hpp"

namespace minsalt::detail {
namespace {

constexpr std::string_view kCompatibilityFallbackHandler =
    "0xfd0732Dc9E303f09fCEf3a7388Ad10A83459Ec99";
constexpr std::string_view kSetupSignature =
    "setup(address[],uint256,address,bytes,address,address,uint256,address)";
constexpr std::size_t kSetupParameterCount = 8;
constexpr std::size_t kSelectorBytes = 4;

/// Returns the owners as ABI words, after the checks of OwnerManager.setupOwners.
std::vector<std::string> encode_owners(const std::vector<std::string>& owners) {
  if (owners.size() > kMaxSafeOwnerCount) {
    throw std::invalid_argument(
        std::format("{} owners exceed the limit of {}", owners.size(), kMaxSafeOwnerCount));
  }
  std::vector<std::string> words;
  for (const std::string& owner : owners) {
    std::string word = encode_abi_word(parse_address("--owner", owner));
    if (word == encode_abi_word(0) || word == encode_abi_word(1)) {
      throw_invalid_value("--owner", owner, "Safe reserves the addresses 0 and 1");
    }
    if (std::ranges::contains(words, word)) {
      throw std::invalid_argument(std::format("duplicate --owner {}", quote(owner)));
    }
    words.push_back(std::move(word));
  }
  return words;
}

std::size_t get_safe_threshold(const SafeOptions& options) {
  const std::size_t owner_count = options.owners.size();
  if (!options.threshold && owner_count > 1) {
    throw std::invalid_argument(std::format(
        "missing --threshold: specify how many of the {} owners must sign", owner_count));
  }
  const std::size_t threshold = options.threshold.value_or(1);
  if (threshold < 1 || threshold > owner_count) {
    throw std::invalid_argument(std::format(
        "invalid --threshold {}: expected 1 to {}, the number of owners", threshold, owner_count));
  }
  return threshold;
}

std::string encode_setup_call(const SafeOptions& options) {
  const std::vector<std::string> owners = encode_owners(options.owners);
  const std::string fallback_handler = parse_address(
      "--fallback-handler",
      options.fallback_handler.empty() ? kCompatibilityFallbackHandler : options.fallback_handler);
  const std::size_t owners_offset = kSetupParameterCount * kAbiWordBytes;
  const std::size_t data_offset = owners_offset + (1 + owners.size()) * kAbiWordBytes;
  const std::string zero = encode_abi_word(0);

  std::string calldata = get_setup_selector();
  calldata += encode_abi_word(owners_offset);
  calldata += encode_abi_word(get_safe_threshold(options));
  calldata += zero;  // to: no delegate call
  calldata += encode_abi_word(data_offset);
  calldata += encode_abi_word(fallback_handler);
  calldata += zero + zero + zero;  // paymentToken, payment, paymentReceiver
  calldata += encode_abi_word(owners.size());
  for (const std::string& owner : owners) calldata += owner;
  return calldata + zero;  // The length of data.
}

}  // namespace

std::string get_setup_selector() { return keccak256(kSetupSignature).substr(0, kSelectorBytes); }

std::optional<std::string> make_safe_initializer(const SafeOptions& options) {
  if (!options.owners.empty() + !options.initializer.empty() + !options.initializer_hash.empty() !=
      1) {
    throw std::invalid_argument(
        "specify exactly one of --owner, --initializer and --initializer-hash");
  }
  if (!options.owners.empty()) return encode_setup_call(options);
  if (options.threshold || !options.fallback_handler.empty()) {
    throw std::invalid_argument("--threshold and --fallback-handler require --owner");
  }
  if (options.initializer.empty()) return std::nullopt;
  std::string initializer = parse_hex("--initializer", options.initializer);
  if (initializer.empty()) {
    throw std::invalid_argument(
        "--initializer is empty, so any account could set the Safe's owners; if that is intended, "
        "specify its hash as --initializer-hash");
  }
  if (initializer.size() == kAbiWordBytes) {
    throw std::invalid_argument(
        "--initializer has 32 bytes, so it is not a setup call; specify a hash as "
        "--initializer-hash");
  }
  return initializer;
}

}  // namespace minsalt::detail
