// The registry's entries for create2, create3 and safe.
#include <array>
#include <format>
#include <ranges>
#include <span>
#include <stdexcept>
#include <utility>

#include "ethereum/address.hpp"
#include "minsalt/create2.hpp"
#include "minsalt/create3.hpp"
#include "minsalt/job_options.hpp"
#include "minsalt/parse.hpp"
#include "minsalt/safe.hpp"
#include "registry/formats.hpp"

namespace minsalt::detail {
namespace {

std::string get_text_value(const OptionValues& values, std::string_view name) {
  return values.get_nonempty(name).value_or("");
}

std::string read_init_code(const OptionValues& values) {
  values.check_exclusive({"init-code", "init-code-file", "init-code-hash"});
  auto text = values.read_text("init-code-file", kMaxArtifactBytes);
  if (!text) return get_text_value(values, "init-code");
  if (text->empty()) {
    throw_invalid_value("--init-code-file", get_text_value(values, "init-code-file"),
                        "the file is empty");
  }
  return *std::move(text);
}

// A list in one value lets a batch row's cell hold several owners.
std::vector<std::string> read_owners(const OptionValues& values) {
  std::vector<std::string> owners;
  for (const std::string& list : values.get_all("owner")) {
    if (list.empty()) throw_invalid_value("--owner", list, "the value is empty");
    for (const auto item : std::views::split(list, ',')) {
      std::string_view owner(item);
      while (owner.starts_with(' ')) owner.remove_prefix(1);
      while (owner.ends_with(' ')) owner.remove_suffix(1);
      owners.emplace_back(owner);
    }
  }
  return owners;
}

/// Reads the fields that the three option types share.
template <class Options>
void read_deployment_options(const OptionValues& values, Options& options) {
  for (const std::string_view name : {"from", "to", "count"})
    values.check_exclusive({"salt", name});
  options.deployer = get_text_value(values, "deployer");
  options.salt_prefix = get_text_value(values, "salt-prefix");
  options.salt = get_text_value(values, "salt");
  options.chain_id = values.get_number("chain-id", 1);
  options.prefix = get_text_value(values, "prefix");
  options.suffix = get_text_value(values, "suffix");
  options.hook_flags = values.get("hook-flags").transform(parse_hook_flags);
}

template <class Options>
void read_salt_rule_options(const OptionValues& values, Options& options) {
  // In the order of SaltHash's enumerators.
  static constexpr std::array<std::string_view, 3> kRuleNames{"none", "caller", "createx"};
  options.salt_hash = values.get("salt-hash").transform([](const std::string& text) {
    return static_cast<SaltHash>(parse_choice("--salt-hash", text, kRuleNames));
  });
  options.caller = get_text_value(values, "caller");
}

/// What a hit's output has beside its salt and address.
struct ExtraOutput {
  JsonFields fields;
  std::optional<std::string> text_column;
};

ExtraOutput get_extra_output(const Deployment& deployment, const Hit& hit) {
  const auto guarded_salt = deployment.get_guarded_salt_hex(hit);
  if (!guarded_salt) return {};
  return {{{"guarded_salt", *guarded_salt}}, guarded_salt};
}

ExtraOutput get_extra_output(const Safe& safe, const Hit&) {
  const auto& [factory, singleton, initializer] = safe.get_call();
  JsonFields fields{{"factory", factory}};
  if (singleton) fields.emplace_back("singleton", *singleton);
  if (initializer) fields.emplace_back("initializer", *initializer);
  return {fields, initializer};
}

template <class DeploymentType>
PreparedJob prepare_deployment(const OptionValues& values, const DeploymentType& deployment) {
  PreparedJob prepared{.job = deployment.job(), .warnings = deployment.get_warnings()};
  apply_job_options(values, prepared.job,
                    {"pattern", "pattern-file", "contains", "case-sensitive", "zero-bytes",
                     "zero-bits", "below", "from", "to", "count", "best", "score"});
  const Job& job = prepared.job;
  // Patterns are tested first, since validating 100,000 of them takes a noticeable time.
  if (!job.best && job.patterns.empty() && !ValidJob(job).has_condition()) {
    throw std::invalid_argument(
        "missing address condition: specify --prefix, --suffix, --pattern, --zero-bytes, "
        "--zero-bits, --hook-flags, --best or --salt");
  }
  // Block explorers abbreviate an address as 0xdead...beef.
  for (const std::string& pattern : values.get_all("pattern")) {
    if (pattern.size() >= kAddressDigits || !pattern.contains("...") || pattern.contains('*'))
      continue;
    prepared.warnings.push_back(std::format(
        "--pattern {} is a prefix, since each . is one digit; write * for any run of digits",
        quote(pattern)));
  }
  prepared.output.format_hit_line = [deployment](const ValidJob&, const Hit& hit) {
    const auto column = get_extra_output(deployment, hit).text_column;
    return deployment.salt_hex(hit) + '\t' + Deployment::address(hit) +
           (column ? '\t' + *column : "");
  };
  prepared.output.get_hit_fields = [deployment](const ValidJob&, const Hit& hit) {
    JsonFields fields{{"address", Deployment::address(hit)},
                      {"salt_hex", deployment.salt_hex(hit)}};
    fields.append_range(get_extra_output(deployment, hit).fields);
    return fields;
  };
  return prepared;
}

PreparedJob prepare_create2(const OptionValues& values) {
  Create2Options options{.init_code = read_init_code(values),
                         .init_code_hash = get_text_value(values, "init-code-hash"),
                         .constructor_args = get_text_value(values, "constructor-args")};
  read_deployment_options(values, options);
  read_salt_rule_options(values, options);
  return prepare_deployment(values, Create2(options));
}

PreparedJob prepare_create3(const OptionValues& values) {
  Create3Options options{.proxy_code_hash = get_text_value(values, "proxy-code-hash")};
  read_deployment_options(values, options);
  read_salt_rule_options(values, options);
  return prepare_deployment(values, Create3(options));
}

PreparedJob prepare_safe(const OptionValues& values) {
  SafeOptions options{.owners = read_owners(values),
                      .threshold = values.get_number("threshold"),
                      .fallback_handler = get_text_value(values, "fallback-handler"),
                      .initializer = get_text_value(values, "initializer"),
                      .initializer_hash = get_text_value(values, "initializer-hash"),
                      .singleton = get_text_value(values, "singleton"),
                      .init_code = read_init_code(values),
                      .init_code_hash = get_text_value(values, "init-code-hash")};
  read_deployment_options(values, options);
  return prepare_deployment(values, Safe(options));
}

// clang-format off
constexpr auto kSaltRuleOptions = std::to_array<Option>({
    {"caller", "ADDRESS", "The account that calls the factory; it starts the salt, or is hashed with it"},
    {"chain-id", "N", "For CreateX: restrict the address to this chain"},
    {"salt-hash", "RULE", "How the factory hashes the salt: none, caller or createx (default: by its address)"},
});
constexpr auto kSafeSaltOptions = std::to_array<Option>({
    {"chain-id", "N", "Mine for createChainSpecificProxyWithNonce on this chain"},
});

// The aliases are the names of `cast create2`.
std::vector<OptionGroup> make_option_groups(std::vector<OptionGroup> groups, std::span<const Option> salt_options) {
  groups.push_back({"Salt", {
      {"salt-prefix", "HEX", "The salt's first bytes, up to 24"},
      {"salt", "HEX", "Print the address of this one 32-byte salt"},
      {"no-random", "", "No effect, since the salt is never random; accepted as in `cast create2`"}}});
  groups.back().options.append_range(salt_options);
  groups.push_back({"Address", {
      {"prefix", "HEX", "The address starts with these hex digits", false, false, "s starts-with"},
      {"suffix", "HEX", "The address ends with these hex digits", false, false, "e ends-with"},
      {"pattern", "P", "The address matches P, where X is any digit and * any run; may be repeated", false, true, "m matching"},
      {"case-sensitive", "", "The conditions' letters have their case in the checksummed address", false, false, "c"},
      {"hook-flags", "FLAGS", "Uniswap v4 hook flags: a number, or names such as beforeSwap,afterSwap"}}});
  groups.push_back(get_job_option_group({"pattern-file", "contains", "zero-bytes", "zero-bits", "below",
                                         "from", "to", "count", "best", "score"}));
  return groups;
}

}  // namespace

Format make_create2_format() {
  const OptionGroup deployment{"Deployment", {
      {"deployer", "ADDRESS", "The contract that executes CREATE2 (default: the factory of Foundry's scripts)", false, false, "d"},
      {"init-code", "HEX", "The creation code", false, false, "i"},
      {"init-code-file", "FILE", "Read it as hex or as a Foundry or Hardhat artifact; - is stdin"},
      {"constructor-args", "HEX", "ABI-encoded arguments, which are appended to the code"},
      {"init-code-hash", "HEX", "The Keccak-256 of the code with its arguments, in place of both", false, false, "ch"}}};
  return {"create2", "Find the least CREATE2 salt that gives a contract a chosen address", std::nullopt,
          make_option_groups({deployment}, kSaltRuleOptions), prepare_create2};
}

Format make_create3_format() {
  const OptionGroup deployment{"Deployment", {
      {"deployer", "ADDRESS", "The CREATE3 factory", true, false, "d"},
      {"proxy-code-hash", "HEX", "The Keccak-256 of its proxy's init code (default: Solady's)"}}};
  return {"create3", "Find the least CREATE3 salt that gives a contract a chosen address", std::nullopt,
          make_option_groups({deployment}, kSaltRuleOptions), prepare_create3};
}

Format make_safe_format() {
  const OptionGroup initializer{"Initializer", {
      {"owner", "ADDRESS", "An owner, or several separated by commas; may be repeated", false, true},
      {"threshold", "N", "The number of owners that must sign"},
      {"fallback-handler", "ADDRESS", "The fallback handler (default: that of Safe 1.4.1)"},
      {"initializer", "HEX", "The calldata of setup, in place of those options"},
      {"initializer-hash", "HEX", "The Keccak-256 of that calldata"}}};
  const OptionGroup deployment{"Deployment", {
      {"singleton", "NAME", "Safe (default) or SafeL2 of version 1.4.1, or an address"},
      {"deployer", "ADDRESS", "The SafeProxyFactory (default: that of Safe 1.4.1)", false, false, "d"},
      {"init-code", "HEX", "The factory's proxyCreationCode(), to which --singleton is appended"},
      {"init-code-file", "FILE", "Read it as hex or as a Foundry or Hardhat artifact; - is stdin"},
      {"init-code-hash", "HEX", "The Keccak-256 of the code with the singleton, in place of both"}}};
  return {"safe", "Find the least salt nonce that gives a Safe account a chosen address", std::nullopt,
          make_option_groups({initializer, deployment}, kSafeSaltOptions), prepare_safe};
}
// clang-format on

}  // namespace minsalt::detail
