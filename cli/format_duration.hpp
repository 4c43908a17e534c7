#pragma once

#include <array>
#include <format>
#include <string>
#include <string_view>
#include <utility>

namespace minsalt::cli {

inline constexpr double kDay = 86400;
inline constexpr double kYear = 365.25 * kDay;

/// Such as "2.5 s", "14 min" or "15,000 years".
inline std::string format_duration(double seconds) {
  constexpr std::array<std::pair<double, std::string_view>, 4> kUnits{
      {{kYear, "years"}, {kDay, "days"}, {3600, "h"}, {60, "min"}}};
  for (const auto& [length, unit] : kUnits) {
    const double count = seconds / length;
    if (count >= 1e6) return std::format("{:.1e} {}", count, unit);
    if (count >= 1e3) {
      const auto whole = static_cast<unsigned>(count);
      return std::format("{},{:03} {}", whole / 1000, whole % 1000, unit);
    }
    if (count >= 2) return std::format("{:.{}f} {}", count, count < 10 ? 1 : 0, unit);
  }
  return std::format("{:.{}f} s", seconds, seconds < 10 ? 1 : 0);
}

}  // namespace minsalt::cli
