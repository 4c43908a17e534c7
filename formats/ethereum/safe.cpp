#include "minsalt/safe.hpp"

#include <algorithm>
#include <array>
#include <stdexcept>
#include <utility>

#include "ethereum/address.hpp"
#include "ethereum/derivation.hpp"
#include "ethereum/factories.hpp"
#include "ethereum/init_code.hpp"
#include "ethereum/safe_initializer.hpp"
#include "ethereum/salt_layout.hpp"
#include "minsalt/parse.hpp"

namespace minsalt {
namespace {

struct SafeSingleton {
  std::string_view name;
  std::string_view address;
  /// Of kSafeProxyFactory's proxyCreationCode(), followed by `address` as an ABI word.
  std::string_view init_code_hash;
};

constexpr auto kSafeSingletons = std::to_array<SafeSingleton>({
    {"safe", "0x41675C099F32341bf84BFc5382aF534df5C7461a",
     "76733d705f71b79841c0ee960a0ca880f779cde7ef446c989e6d23efc0a4adfb"},
    {"safel2", "0x29fcB43b46531BcA003ddC8FCB67FFE91900C762",
     "e298282cefe913ab5d282047161268a8222e4bd4ed106300c547894bbefd31ee"},
});

/// Of kSafeProxyFactory's proxyCreationCode() alone.
constexpr std::string_view kProxyCreationCodeHash =
    "1856e0ee08399d74e0ea0b03adca210aeade6f748969ac023cdcb4dd62dcaf5f";

std::optional<std::string> resolve_singleton(const SafeOptions& options) {
  if (!options.init_code_hash.empty()) {
    if (options.singleton.empty() && options.init_code.empty()) return std::nullopt;
    throw std::invalid_argument(
        "--init-code-hash excludes --singleton and --init-code: the hash covers both");
  }
  if (options.singleton.empty()) {
    if (options.init_code.empty()) return std::string(kSafeSingletons.front().address);
    throw std::invalid_argument("--init-code requires --singleton, which is appended to it");
  }
  for (const SafeSingleton& singleton : kSafeSingletons) {
    if (is_keyword(options.singleton, singleton.name)) {
      return std::string(singleton.address);
    }
  }
  if (options.singleton.size() < detail::kAddressDigits) {
    throw_invalid_value("--singleton", options.singleton, "expected Safe, SafeL2 or an address");
  }
  return detail::format_address(detail::parse_address("--singleton", options.singleton));
}

SafeCall make_safe_call(const SafeOptions& options) {
  return {
      .factory = detail::format_address(detail::parse_address(
          "--deployer", options.deployer.empty() ? detail::kSafeProxyFactory : options.deployer)),
      .singleton = resolve_singleton(options),
      .initializer = detail::make_safe_initializer(options).transform(
          [](const std::string& bytes) { return "0x" + to_hex(bytes); })};
}

std::string parse_proxy_code_hash(std::string_view text) {
  std::string hash = detail::parse_bytes32("--init-code-hash", text);
  if (to_hex(hash) == kProxyCreationCodeHash) {
    throw_invalid_value("--init-code-hash", text,
                        "it is the hash of the proxy's code alone, without the singleton");
  }
  return hash;
}

std::string hash_proxy_code(std::string_view text, std::string_view factory,
                            std::string_view singleton) {
  const std::string argument = detail::encode_abi_word(parse_hex("--singleton", singleton));
  const std::string init_code = detail::parse_init_code(text, argument, "--singleton");
  // ABI-encoded `bytes` start with their offset.
  if (init_code.starts_with(detail::encode_abi_word(detail::kAbiWordBytes))) {
    throw std::invalid_argument(
        "the init code is ABI-encoded return data; decode it with `cast call FACTORY "
        "'proxyCreationCode()(bytes)'`");
  }
  const std::string code = init_code.substr(0, init_code.size() - argument.size());
  if (factory == detail::kSafeProxyFactory &&
      to_hex(detail::keccak256(code)) != kProxyCreationCodeHash) {
    throw std::invalid_argument(
        "the init code differs from the proxyCreationCode() of Safe 1.4.1's factory; for another "
        "factory, specify --deployer");
  }
  return detail::keccak256(init_code);
}

std::string get_proxy_code_hash(const SafeOptions& options, const SafeCall& call) {
  if (!call.singleton) return parse_proxy_code_hash(options.init_code_hash);
  if (!options.init_code.empty())
    return hash_proxy_code(options.init_code, call.factory, *call.singleton);
  const auto* singleton =
      std::ranges::find(kSafeSingletons, *call.singleton, &SafeSingleton::address);
  if (call.factory != detail::kSafeProxyFactory || singleton == kSafeSingletons.end()) {
    throw std::invalid_argument(
        "missing proxy code: for a --deployer or --singleton other than those of Safe 1.4.1, "
        "specify --init-code, --init-code-file or --init-code-hash");
  }
  return parse_hex("--init-code-hash", singleton->init_code_hash);
}

detail::Derivation make_safe_derivation(const SafeOptions& options, const SafeCall& call) {
  detail::Derivation derivation{
      .deployer = parse_hex("--deployer", call.factory),
      .code_hash = get_proxy_code_hash(options, call),
      .salt = detail::parse_salt_layout(options.salt_prefix, options.salt),
      .condition = detail::get_address_condition(options)};
  derivation.salt.guard = detail::SaltGuard{
      .before = call.initializer
                    ? detail::keccak256(parse_hex("--initializer", *call.initializer))
                    : detail::parse_bytes32("--initializer-hash", options.initializer_hash),
      .after = options.chain_id ? detail::encode_abi_word(*options.chain_id) : ""};
  if (!call.singleton && call.factory == detail::kSafeProxyFactory &&
      !std::ranges::contains(kSafeSingletons, to_hex(derivation.code_hash),
                             &SafeSingleton::init_code_hash)) {
    derivation.warnings.emplace_back(
        "--init-code-hash is that of neither Safe nor SafeL2 1.4.1; for another singleton, "
        "specify --singleton and --init-code, which are checked");
  }
  if (call.initializer &&
      !call.initializer->starts_with("0x" + to_hex(detail::get_setup_selector()))) {
    derivation.warnings.emplace_back("--initializer does not start with the selector of `setup`");
  }
  return derivation;
}

}  // namespace

Safe::Safe(const SafeOptions& options) : Safe(options, make_safe_call(options)) {}

Safe::Safe(const SafeOptions& options, SafeCall call)
    : Deployment(make_safe_derivation(options, call)), call_(std::move(call)) {}

}  // namespace minsalt
