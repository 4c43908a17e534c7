#include "minsalt/create3.hpp"

#include "ethereum/address.hpp"
#include "ethereum/derivation.hpp"
#include "ethereum/factories.hpp"
#include "ethereum/salt_layout.hpp"
#include "minsalt/parse.hpp"

namespace minsalt {
namespace {

constexpr std::string_view kSoladyProxyCodeHash =
    "21c35dbe1b344a2488cf3321d6ce542f8e9f305544ff09e4993a62319a497c1f";

void add_factory_warnings(const Create3Options& options, detail::Derivation& derivation) {
  const std::string factory = detail::format_address(derivation.deployer);
  if (factory == detail::kFoundryFactory) {
    derivation.warnings.emplace_back(
        "--deployer is Foundry's CREATE2 factory, which has no CREATE3 function: use `create2`");
  } else if (factory == detail::kCreateX || factory == detail::kCreate3Factory) {
    if (to_hex(derivation.code_hash) != kSoladyProxyCodeHash)
      derivation.warnings.emplace_back("--proxy-code-hash is not that of this factory's proxy");
  } else if (!options.salt_hash && factory != detail::kSafeProxyFactory) {
    derivation.warnings.emplace_back(
        "--deployer is not a known factory, so the salt is assumed to be used unchanged; many "
        "CREATE3 factories hash it: read the source, and specify --salt-hash");
  }
}

detail::Derivation make_create3_derivation(const Create3Options& options) {
  detail::Derivation derivation{
      .deployer = detail::parse_address("--deployer", options.deployer),
      .code_hash = detail::parse_bytes32("--proxy-code-hash", options.proxy_code_hash.empty()
                                                                  ? kSoladyProxyCodeHash
                                                                  : options.proxy_code_hash),
      .has_create3_proxy = true,
      .condition = detail::get_address_condition(options)};
  detail::apply_salt_options(detail::get_salt_options(options), derivation);
  add_factory_warnings(options, derivation);
  return derivation;
}

}  // namespace

Create3::Create3(const Create3Options& options) : Deployment(make_create3_derivation(options)) {}

}  // namespace minsalt
