#include "minsalt/create2.hpp"

#include <stdexcept>

#include "ethereum/address.hpp"
#include "ethereum/derivation.hpp"
#include "ethereum/factories.hpp"
#include "ethereum/init_code.hpp"
#include "ethereum/salt_layout.hpp"
#include "minsalt/parse.hpp"

namespace minsalt {
namespace {

void apply_init_code_options(const Create2Options& options, detail::Derivation& derivation) {
  if (options.init_code.empty() == options.init_code_hash.empty()) {
    throw std::invalid_argument(
        "specify exactly one of --init-code, --init-code-file and --init-code-hash");
  }
  if (options.init_code.empty()) {
    if (!options.constructor_args.empty()) {
      throw std::invalid_argument(
          "--constructor-args and --init-code-hash are mutually exclusive: the hash covers them");
    }
    derivation.code_hash = detail::parse_bytes32("--init-code-hash", options.init_code_hash);
    if (derivation.code_hash == detail::keccak256("")) {
      derivation.warnings.emplace_back(
          "--init-code-hash is the hash of empty code, which deploys nothing");
    }
    return;
  }
  const std::string code = detail::parse_init_code(
      options.init_code, parse_hex("--constructor-args", options.constructor_args),
      "--constructor-args");
  derivation.code_hash = detail::keccak256(code);
  if (code.size() == detail::kAbiWordBytes) {
    derivation.warnings.emplace_back(
        "these 32 bytes are taken as code; if they are its hash, use --init-code-hash");
  }
}

detail::Derivation make_create2_derivation(const Create2Options& options) {
  detail::Derivation derivation{
      .deployer = detail::parse_address(
          "--deployer", options.deployer.empty() ? detail::kFoundryFactory : options.deployer),
      .condition = detail::get_address_condition(options)};
  apply_init_code_options(options, derivation);
  detail::apply_salt_options(detail::get_salt_options(options), derivation);
  if (detail::format_address(derivation.deployer) == detail::kCreate3Factory) {
    derivation.warnings.emplace_back(
        "--deployer is CREATE3Factory, which deploys only its proxy with CREATE2: use `create3` "
        "for the address of a contract");
  }
  return derivation;
}

}  // namespace

Create2::Create2(const Create2Options& options) : Deployment(make_create2_derivation(options)) {}

}  // namespace minsalt
