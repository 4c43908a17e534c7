// The registry of formats, which the command line, batch rows and the bindings share.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "minsalt/format.hpp"

namespace [[gnu::visibility("default")]] minsalt {

/// Every format, `search` first. Any thread may call these functions.
std::span<const Format> get_formats();

/// Throws std::invalid_argument, with the known names, if there is no such format.
const Format& get_format(std::string_view name);

/// The template that the values of `search` specify, if any. Throws as prepare_job() does, also for
/// a file with a byte-order mark or a final line end if no flag says whether those are hashed.
std::optional<std::string> read_template(const OptionValues& values);

/// The salt's text as hashed, with control characters escaped. Nothing for a binary encoding, or
/// where that text is the decimal number.
std::optional<std::string> get_distinct_salt_text(const ValidJob& job, const Hit& hit);

}  // namespace minsalt
