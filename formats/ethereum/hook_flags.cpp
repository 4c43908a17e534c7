#include "ethereum/hook_flags.hpp"

#include <algorithm>
#include <array>
#include <format>
#include <stdexcept>

#include "ethereum/address.hpp"
#include "minsalt/ethereum.hpp"
#include "minsalt/parse.hpp"

namespace minsalt {
namespace {

// From the address's lowest bit upwards, as in v4-core's Hooks.sol.
constexpr auto kHookNames = std::to_array<std::string_view>({
    "afterRemoveLiquidityReturnDelta",
    "afterAddLiquidityReturnDelta",
    "afterSwapReturnDelta",
    "beforeSwapReturnDelta",
    "afterDonate",
    "beforeDonate",
    "afterSwap",
    "beforeSwap",
    "afterRemoveLiquidity",
    "beforeRemoveLiquidity",
    "afterAddLiquidity",
    "beforeAddLiquidity",
    "afterInitialize",
    "beforeInitialize",
});
constexpr unsigned kAllHooks = (1U << kHookNames.size()) - 1;

// What beforeSwapReturnDelta and Hooks.BEFORE_SWAP_RETURNS_DELTA_FLAG have in common.
std::string normalize_hook_name(std::string_view name) {
  std::string text;
  for (const char c : name) {
    if (std::string_view(" -_").contains(c)) continue;
    text += c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
    if (text == "hooks.") text.clear();
    if (text.ends_with("returns")) text.pop_back();
  }
  if (text.ends_with("flag")) text.resize(text.size() - 4);
  return text;
}

unsigned get_hook_flag(std::string_view name) {
  const auto* found = std::ranges::find(kHookNames, normalize_hook_name(name), normalize_hook_name);
  if (found != kHookNames.end()) return 1U << (found - kHookNames.begin());
  std::string message = "invalid --hook-flags " + quote(name) + ": expected a number or any of ";
  for (std::size_t i = kHookNames.size(); i-- > 0;) {
    message.append(kHookNames[i]).append(i == 0 ? "" : ", ");
  }
  throw std::invalid_argument(message);
}

// Hooks.isValidHookAddress rejects a ReturnDelta flag without the flag of its hook.
void require_valid_combination(unsigned flags) {
  constexpr std::string_view kSuffix = "ReturnDelta";
  for (const std::string_view name : kHookNames) {
    if (!name.ends_with(kSuffix) || (flags & get_hook_flag(name)) == 0) continue;
    const std::string_view hook = name.substr(0, name.size() - kSuffix.size());
    if ((flags & get_hook_flag(hook)) != 0) continue;
    throw std::invalid_argument(std::format(
        "--hook-flags: {} ({:#x}) requires {} ({:#x}); Uniswap v4 rejects the address otherwise",
        name, get_hook_flag(name), hook, get_hook_flag(hook)));
  }
}

std::string format_flags_as_address(unsigned flags) {
  std::string bytes(detail::kAddressBytes - 2, '\0');
  return to_hex(bytes + static_cast<char>(flags >> 8) + static_cast<char>(flags));
}

}  // namespace

unsigned parse_hook_flags(std::string_view text) {
  if (text.find_first_of("0123456789") == 0) {
    return static_cast<unsigned>(parse_number("--hook-flags", text, 0, kAllHooks));
  }
  for (unsigned flags = 0;;) {
    const std::size_t end = text.find_first_of(",|");
    flags |= get_hook_flag(text.substr(0, end));
    if (end == std::string_view::npos) return flags;
    text.remove_prefix(end + 1);
  }
}

std::string detail::make_hook_mask(unsigned flags) {
  if (flags > kAllHooks) throw std::invalid_argument("--hook-flags exceeds 0x3fff");
  require_valid_combination(flags);
  return format_flags_as_address(kAllHooks) + '=' + format_flags_as_address(flags);
}

}  // namespace minsalt
