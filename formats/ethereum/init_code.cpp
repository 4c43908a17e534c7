#include "ethereum/init_code.hpp"

#include <format>
#include <nlohmann/json.hpp>
#include <optional>
#include <stdexcept>
#include <utility>

#include "ethereum/address.hpp"
#include "ethereum/constructor_abi.hpp"
#include "minsalt/ethereum.hpp"
#include "minsalt/parse.hpp"

namespace minsalt::detail {
namespace {

constexpr std::string_view kHexWhitespace = " \t\r\n";

struct CreationCode {
  std::string hex;
  /// An array if the code is from an artifact that has an ABI.
  nlohmann::json abi{};
  /// "file:name" of a library in the artifact's link references.
  std::optional<std::string> library_name{};
};

std::optional<std::string> find_library_name(const nlohmann::json& parent) {
  if (!parent.contains("linkReferences")) return std::nullopt;
  for (const auto& [file, libraries] : parent["linkReferences"].items()) {
    if (libraries.is_object() && !libraries.empty()) return file + ':' + libraries.begin().key();
  }
  return std::nullopt;
}

nlohmann::json parse_artifact_json(std::string_view text) {
  try {
    return nlohmann::json::parse(text);
  } catch (const nlohmann::json::parse_error& error) {
    throw std::invalid_argument(
        std::format("invalid artifact: JSON syntax error at byte {}", error.byte));
  } catch (const nlohmann::json::out_of_range&) {
    throw std::invalid_argument("invalid artifact: a JSON number is out of range");
  }
}

CreationCode parse_artifact(std::string_view text) {
  nlohmann::json artifact = parse_artifact_json(text);
  if (artifact.contains("_format") && artifact["_format"] == "hh-zksolc-artifact-1") {
    throw std::invalid_argument(
        "unsupported artifact: ZKsync's EraVM derives addresses by another formula");
  }
  // Foundry nests the code and its link references in "bytecode"; Hardhat has them at the top.
  const bool is_nested = artifact.contains("bytecode") && artifact["bytecode"].is_object();
  const nlohmann::json& parent = is_nested ? artifact["bytecode"] : artifact;
  const auto hex = parent.find(is_nested ? "object" : "bytecode");
  if (hex == parent.end() || !hex->is_string()) {
    throw std::invalid_argument(
        R"(invalid artifact: expected hex in "bytecode.object" (Foundry) or "bytecode" (Hardhat))");
  }
  CreationCode code{.hex = hex->get<std::string>(), .library_name = find_library_name(parent)};
  if (artifact.contains("abi")) code.abi = std::move(artifact["abi"]);
  return code;
}

CreationCode parse_creation_code(std::string_view text) {
  const std::size_t start = text.find_first_not_of(kHexWhitespace);
  if (start != std::string_view::npos && text[start] == '{') return parse_artifact(text);
  std::string hex(text);
  std::erase_if(hex, [](char c) { return kHexWhitespace.contains(c); });
  return {.hex = hex};
}

// solc leaves a 40-character placeholder that starts with "__" for each library's address.
void require_linked_code(const CreationCode& code) {
  const std::size_t start = code.hex.find("__");
  if (start == std::string::npos) return;
  throw std::invalid_argument(std::format(
      "the init code has the unlinked library {:?}: deploy the library and link its address, for "
      "example with --libraries of forge or solc",
      code.library_name.value_or(code.hex.substr(start, kAddressDigits))));
}

}  // namespace

std::string parse_init_code(std::string_view text, std::string_view constructor_args,
                            std::string_view option_name) {
  if (text.size() > kMaxArtifactBytes) {
    throw std::invalid_argument(
        std::format("the init code's text exceeds the limit of {} bytes", kMaxArtifactBytes));
  }
  const CreationCode code = parse_creation_code(text);
  require_linked_code(code);
  std::string bytes = parse_hex("init code", code.hex);
  if (bytes.empty()) {
    throw std::invalid_argument(
        "the init code is empty, as for an interface or an abstract contract, so nothing would be "
        "deployed; if that is intended, specify its hash as --init-code-hash");
  }
  if (constructor_args.size() % kAbiWordBytes != 0) {
    throw std::invalid_argument(std::format(
        "invalid {}: expected a multiple of 32 bytes, as `cast abi-encode` prints, got {}",
        option_name, constructor_args.size()));
  }
  if (code.abi.is_array()) check_constructor_arguments(code.abi, option_name, constructor_args);
  bytes += constructor_args;
  if (bytes.size() > kMaxInitCodeBytes) {
    throw std::invalid_argument(
        std::format("the init code exceeds the limit of {} bytes", kMaxInitCodeBytes));
  }
  return bytes;
}

}  // namespace minsalt::detail
