#include "fetch/settings.hpp"

#include <sys/resource.h>

#include <algorithm>
#include <array>
#include <format>
#include <ranges>

#include "minsalt/parse.hpp"

namespace minsalt::cli {
namespace {

constexpr int kAdaptiveLimitPerHost = 64;

std::optional<std::chrono::nanoseconds> get_timeout(const OptionValues& arguments,
                                                    const std::string& name) {
  return arguments.get(name).transform([&](const std::string& text) {
    return parse_duration("--" + name, text, std::chrono::milliseconds(1));
  });
}

// For an option that also takes keywords, which `keywords` lists for the message.
int parse_keyword_alternative(std::string_view parameter_name, std::string_view text, int min_value,
                              int max_value, std::string_view keywords) {
  try {
    return static_cast<int>(parse_number(parameter_name, text, static_cast<unsigned>(min_value),
                                         static_cast<unsigned>(max_value)));
  } catch (const std::invalid_argument&) {
    throw_invalid_value(
        parameter_name, text,
        std::format("expected {} or an integer from {} to {}", keywords, min_value, max_value));
  }
}

/// The most requests that can be in flight. Raises the process's limit on open files to its most.
int most_in_flight() {
  static const int most = [] {
    rlimit files{};
    getrlimit(RLIMIT_NOFILE, &files);
    files.rlim_cur = files.rlim_max;
    setrlimit(RLIMIT_NOFILE, &files);
    // A request may hold a socket, a file and a resolver's pair, and the client keeps up to two
    // idle connections for each.
    return static_cast<int>(std::clamp<rlim_t>(files.rlim_cur / 8, 4, kFetchWindow + 3)) - 3;
  }();
  return most;
}

http::RetryConditions parse_retry_conditions(std::string_view text) {
  http::RetryConditions conditions{.statuses{}, .connection_error = false, .stall = false};
  for (const auto part : std::views::split(text, ',')) {
    const std::string_view item = trimmed(std::string_view(part));
    if (item == "connection") {
      conditions.connection_error = true;
    } else if (item == "stall") {
      conditions.stall = true;
    } else {
      conditions.statuses.push_back(
          parse_keyword_alternative("--retry-on", item, 400, 599, "connection, stall"));
    }
  }
  return conditions;
}

Layout parse_layout(std::string_view text) {
  constexpr std::array<std::string_view, 2> kNames{"flat", "mirror"};
  return parse_choice("--layout", text, kNames) == 0 ? Layout::flat : Layout::mirror;
}

}  // namespace

std::string_view trimmed(std::string_view text) {
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  constexpr std::string_view kSpace = " \t\r\n";
  if (text.starts_with(kByteOrderMark)) text.remove_prefix(kByteOrderMark.size());
  text = text.substr(0, text.find_last_not_of(kSpace) + 1);
  return text.substr(std::min(text.find_first_not_of(kSpace), text.size()));
}

int parse_limit(std::string_view text, std::string_view source) {
  if (is_keyword(text, "auto")) return kAdaptive;
  if (is_keyword(text, "none")) return most_in_flight();
  return std::min(parse_keyword_alternative(source, text, 1, kNoLimit, "auto, none"),
                  most_in_flight());
}

FetchSettings fetch_settings(const OptionValues& arguments) {
  FetchSettings settings;
  ThrottleOptions& throttle = settings.throttle;
  throttle.limit = parse_limit(arguments.get("limit").value_or("auto"), "--limit");
  throttle.adaptive_ceiling = std::min(throttle.adaptive_ceiling, most_in_flight());
  throttle.limit_per_key =
      static_cast<int>(arguments.get_number("limit-per-host", 1, kNoLimit).value_or(kNoLimit));
  if (!arguments.has("limit-per-host")) {
    // The limit per key is fixed, and a limit file can make the limit explicit at any time.
    if (arguments.has("limit-file")) {
      throttle.adaptive_ceiling = std::min(throttle.adaptive_ceiling, kAdaptiveLimitPerHost);
    } else if (throttle.limit == kAdaptive) {
      throttle.limit_per_key = kAdaptiveLimitPerHost;
    }
  }
  if (const auto text = arguments.get("rate"))
    throttle.rate = parse_real("--rate", *text, 0.0001, 1e9);
  throttle.queue = kFetchWindow;
  if (const auto retries = arguments.get_number("retries", 0, 999))
    throttle.retry.attempts = static_cast<int>(*retries) + 1;
  http::ClientOptions& client = settings.client;
  client.stall_timeout = get_timeout(arguments, "stall-timeout").value_or(client.stall_timeout);
  client.timeout = get_timeout(arguments, "request-timeout");
  client.ca_file = arguments.get("ca-file").value_or("");
  if (const auto text = arguments.get("retry-on")) client.retry_on = parse_retry_conditions(*text);
  if (const auto text = arguments.get("max-bytes"))
    settings.max_bytes = parse_byte_count("--max-bytes", *text);
  for (const char* name : {"layout", "refetch"}) {
    if (arguments.has(name) && !arguments.has("output-dir"))
      throw std::invalid_argument(std::format("--{} requires --output-dir", name));
  }
  settings.layout = parse_layout(arguments.get("layout").value_or("flat"));
  settings.refetch = arguments.has("refetch");
  settings.quiet = arguments.has("quiet");
  return settings;
}

}  // namespace minsalt::cli
