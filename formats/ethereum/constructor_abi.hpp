// Checks constructor arguments against the ABI in an artifact.
#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string_view>

namespace minsalt::detail {

/// Throws std::invalid_argument, with `option_name` in its message, if the bytes `arguments` cannot
/// encode the parameters of the constructor in the array `abi`: their size is wrong, or the offset
/// of a dynamic parameter is out of bounds.
void check_constructor_arguments(const nlohmann::json& abi, std::string_view option_name,
                                 std::string_view arguments);

}  // namespace minsalt::detail
