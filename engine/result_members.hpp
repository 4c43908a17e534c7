// The parts of a result's JSON object, for a writer that arranges them itself.
#pragma once

#include <functional>
#include <string>

#include "minsalt/result_json.hpp"

namespace minsalt::detail {

/// One element of `hits`.
std::string format_hit(const Hit& hit, const std::function<JsonFields(const Hit&)>& hit_fields);

/// The members that follow `hits`, without a leading comma or a closing brace.
std::string format_trailing_members(const SearchResult& result);

}  // namespace minsalt::detail
