// From the words of the command line to the library's options.
#pragma once

#include <cstdint>
#include <minsalt/http.hpp>
#include <minsalt/throttle_options.hpp>
#include <string_view>

#include "command.hpp"
#include "fetch/file_name.hpp"

namespace minsalt::cli {

/// The most URLs between the oldest unfinished one and the newest that was read.
inline constexpr int kFetchWindow = 16384;

struct FetchSettings {
  ThrottleOptions throttle;
  http::ClientOptions client;
  std::uint64_t max_bytes = std::uint64_t{16} << 30;
  Layout layout = Layout::flat;
  bool refetch = false;
  bool quiet = false;
};

/// Throws std::invalid_argument, naming the option.
FetchSettings fetch_settings(const OptionValues& arguments);

/// A number, "auto" or "none", as a throttle's limit. `source` names it in the exception.
int parse_limit(std::string_view text, std::string_view source);

/// Without a byte-order mark before it, and white space around it.
std::string_view trimmed(std::string_view text);

}  // namespace minsalt::cli
