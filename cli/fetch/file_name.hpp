// The path of a URL's body, relative to the output directory.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace minsalt::cli {

/// The start of the name of every file that fetch keeps for itself in the output directory.
inline constexpr std::string_view kReservedNamePrefix = ".minsalt-fetch";

enum class Layout { flat, mirror };

/// The URL's 1-based position in the list, and the ASCII letters, digits, dots and hyphens of the
/// last segment of its path.
std::string make_flat_name(std::uint64_t url_number, std::string_view url);

/// The host and port of `origin`, then the URL's decoded path and query. Throws
/// std::invalid_argument if the result is too long.
std::string make_mirror_name(std::string_view origin, std::string_view url);

/// `name` without "." segments. Throws std::invalid_argument unless it names a file inside the
/// output directory.
std::string normalize_file_name(std::string_view name);

}  // namespace minsalt::cli
