// Init code from hex or from a compiler's artifact.
#pragma once

#include <string>
#include <string_view>

namespace minsalt::detail {

/// The bytes of the creation code in `text`, followed by `constructor_args`, which are bytes too.
/// `text` is hex, in which whitespace is ignored, or a Foundry or Hardhat artifact. Throws
/// std::invalid_argument if the code is empty, unlinked or too long, or if the arguments cannot be
/// those of the constructor; `option_name` is their name in that message.
std::string parse_init_code(std::string_view text, std::string_view constructor_args,
                            std::string_view option_name);

}  // namespace minsalt::detail
