#include "cores.hpp"

#include <sched.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <fstream>
#include <string>

#include "minsalt/run.hpp"

namespace minsalt {
namespace {

// "No quota" is `max` in version 2 and -1 in version 1.
std::optional<unsigned> quota_of(const std::filesystem::path& group, bool version_2) {
  std::int64_t quota = 0;
  std::int64_t period = 0;
  if (version_2) {
    std::ifstream(group / "cpu.max") >> quota >> period;
  } else if (std::ifstream(group / "cpu.cfs_quota_us") >> quota && quota > 0) {
    std::ifstream(group / "cpu.cfs_period_us") >> period;
  }
  if (quota <= 0 || period <= 0) return std::nullopt;
  return static_cast<unsigned>(std::min<std::int64_t>((quota + period - 1) / period, kMaxThreads));
}

}  // namespace

std::optional<unsigned> detail::cgroup_cores(const std::filesystem::path& membership,
                                             const std::filesystem::path& mount) {
  std::optional<unsigned> least;
  std::ifstream lines(membership);
  std::string id;
  std::string controllers;
  std::string path;
  while (std::getline(lines, id, ':') && std::getline(lines, controllers, ':') &&
         std::getline(lines, path)) {
    if (!controllers.empty() && !("," + controllers + ",").contains(",cpu,")) continue;
    // A container sees its own group as the root, so the deeper folders may not exist.
    for (auto group = std::filesystem::path(path).relative_path();; group = group.parent_path()) {
      const auto cores = quota_of(mount / controllers / group, controllers.empty());
      if (cores && (!least || *cores < *least)) least = cores;
      if (group.empty()) break;
    }
  }
  return least;
}

unsigned usable_cores() {
  std::array<cpu_set_t, 8> mask{};  // 8,192 processors, the most that Linux is built for.
  sched_getaffinity(0, sizeof mask, mask.data());
  const auto allowed = static_cast<unsigned>(CPU_COUNT_S(sizeof mask, mask.data()));
  const unsigned quota =
      detail::cgroup_cores("/proc/self/cgroup", "/sys/fs/cgroup").value_or(kMaxThreads);
  return std::max(1U, std::min(allowed, quota));
}

}  // namespace minsalt
