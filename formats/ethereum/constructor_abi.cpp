#include "ethereum/constructor_abi.hpp"

#include <algorithm>
#include <format>
#include <nlohmann/json.hpp>
#include <ranges>
#include <stdexcept>
#include <string>
#include <vector>

#include "ethereum/address.hpp"
#include "minsalt/ethereum.hpp"
#include "minsalt/parse.hpp"

namespace minsalt::detail {
namespace {

constexpr int kMaxTupleDepth = 64;

// The head of a tuple's encoding has each static member, and an offset for each dynamic one.
struct TupleHead {
  std::size_t byte_count = 0;
  std::vector<std::size_t> offset_positions;
};

TupleHead compute_tuple_head(const nlohmann::json& members, int depth) {
  if (depth > kMaxTupleDepth) {
    throw std::invalid_argument(
        std::format("invalid artifact: tuples nest deeper than {} levels", kMaxTupleDepth));
  }
  TupleHead head;
  for (const nlohmann::json& member : members) {
    const bool has_type = member.contains("type") && member["type"].is_string();
    const std::string type = has_type ? member["type"].get<std::string>() : "";
    const std::string base_type = type.substr(0, type.find('['));
    const TupleHead element = member.contains("components")
                                  ? compute_tuple_head(member["components"], depth + 1)
                                  : TupleHead{.byte_count = kAbiWordBytes};
    if (base_type == "bytes" || base_type == "string" || type.contains("[]") ||
        !element.offset_positions.empty()) {
      head.offset_positions.push_back(head.byte_count);
      head.byte_count += kAbiWordBytes;
      continue;
    }
    // A size above the limit of init code saturates, so that no product overflows.
    std::size_t byte_count = element.byte_count;
    for (const auto dimension : type | std::views::split('[') | std::views::drop(1)) {
      const std::string_view text(dimension);
      byte_count = std::min(byte_count, kMaxInitCodeBytes) *
                   parse_number("array length in the artifact's ABI",
                                text.substr(0, text.find(']')), 0, kMaxInitCodeBytes);
    }
    head.byte_count += std::min(byte_count, kMaxInitCodeBytes);
  }
  return head;
}

TupleHead compute_constructor_head(const nlohmann::json& abi) {
  for (const nlohmann::json& entry : abi) {
    if (entry.contains("type") && entry["type"] == "constructor" && entry.contains("inputs"))
      return compute_tuple_head(entry["inputs"], 0);
  }
  return {};
}

}  // namespace

// Missing or surplus arguments change the address without any error from the factory.
void check_constructor_arguments(const nlohmann::json& abi, std::string_view option_name,
                                 std::string_view arguments) {
  const TupleHead head = compute_constructor_head(abi);
  if (head.byte_count == 0 && !arguments.empty()) {
    throw std::invalid_argument(
        std::format("unexpected {}: the artifact's constructor has no parameters", option_name));
  }
  if (arguments.size() < head.byte_count) {
    throw std::invalid_argument(
        std::format("missing {}: the artifact's constructor requires at least {} bytes, got {}",
                    option_name, head.byte_count, arguments.size()));
  }
  if (head.offset_positions.empty() && arguments.size() > head.byte_count) {
    throw std::invalid_argument(
        std::format("invalid {}: the artifact's constructor takes exactly {} bytes, got {}",
                    option_name, head.byte_count, arguments.size()));
  }
  for (const std::size_t position : head.offset_positions) {
    // Big-endian words of one size compare as their numbers do.
    const std::string_view offset = arguments.substr(position, kAbiWordBytes);
    if (offset >= encode_abi_word(head.byte_count) && offset < encode_abi_word(arguments.size()))
      continue;
    throw std::invalid_argument(std::format(
        "invalid {}: the artifact's constructor has a dynamic parameter at byte {}, but its offset "
        "there is out of bounds",
        option_name, position));
  }
}

}  // namespace minsalt::detail
