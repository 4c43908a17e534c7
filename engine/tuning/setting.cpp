#include <algorithm>
#include <array>
#include <fstream>

#include "minsalt/backends.hpp"
#include "minsalt/profile.hpp"

namespace minsalt {
namespace {

// Virtual machines give one name to several generations, so the numbers count too. Arm has only
// numbers.
std::string read_processor_name() {
  constexpr std::array<std::string_view, 5> kKeys{"cpu family", "model", "model name",
                                                  "CPU implementer", "CPU part"};
  std::string name;
  std::string numbers;
  std::ifstream lines("/proc/cpuinfo");
  for (std::string line; std::getline(lines, line) && !line.empty();) {
    const std::string key = line.substr(0, line.find_first_of("\t:"));
    const std::size_t colon = line.find(": ");
    if (colon == std::string::npos || !std::ranges::contains(kKeys, key)) continue;
    if (key == "model name") {
      name = line.substr(colon + 2) + ' ';
    } else {
      numbers.append(numbers.empty() ? "" : "/").append(line, colon + 2);
    }
  }
  return name + '(' + numbers + ')';
}

}  // namespace

const std::string& processor_name() {
  // Never destroyed, since other threads may still search while the process exits.
  static const auto& kName = *new std::string(read_processor_name());
  return kName;
}

ProfileKey ProfileKey::of(Hash hash, const RunOptions& options) {
  return {processor_name(), std::string(name(hash)),
          options.backend.empty() ? std::string(backends().front()) : options.backend,
          options.threads == 0 ? usable_cores() : options.threads};
}

std::uint64_t Profile::grain_for(Hash hash, const RunOptions& options) const {
  const auto fixed = [](const ProfileEntry& entry) { return entry.grain != 0; };
  if (options.strategy != Strategy::batched || std::ranges::none_of(entries, fixed)) return 0;
  const auto entry =
      std::ranges::find(entries, ProfileKey::of(hash, options), &ProfileEntry::setting);
  return entry == entries.end() ? 0 : entry->grain;
}

}  // namespace minsalt
