#pragma once

#include <string_view>
#include <vector>

#include "minsalt/job.hpp"

namespace minsalt::detail {

/// Every value of Hash.
std::vector<Hash> get_hashes();

/// The inverse of name(Hash), ignoring letter case, hyphens and underscores. Throws
/// std::invalid_argument with a message that starts with `option_name`.
Hash parse_hash(std::string_view option_name, std::string_view text);

}  // namespace minsalt::detail
