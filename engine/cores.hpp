#pragma once

#include <filesystem>
#include <optional>

namespace minsalt::detail {

/// The tightest processor quota, in cores rounded up, of the cgroups (version 1 or 2) that
/// `membership` lists and of their ancestors under `mount`.
std::optional<unsigned> cgroup_cores(const std::filesystem::path& membership,
                                     const std::filesystem::path& mount);

}  // namespace minsalt::detail
