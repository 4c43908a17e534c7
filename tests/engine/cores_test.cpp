#include <doctest/doctest.h>

#include <unistd.h>
#include <filesystem>
#include <fstream>

#include "cores.hpp"

namespace minsalt::test {
namespace {

TEST_CASE("the tightest quota of a cgroup and its ancestors counts, rounded up") {
  const auto root =
      std::filesystem::temp_directory_path() / ("minsalt-cgroup-" + std::to_string(getpid()));
  const auto write = [&](const char* name, const char* text) {
    std::filesystem::create_directories((root / name).parent_path());
    std::ofstream(root / name) << text;
  };
  const auto cores = [&] { return detail::cgroup_cores(root / "membership", root); };

  write("membership", "0::/jobs/one\n");
  write("jobs/one/cpu.max", "max 100000\n");
  CHECK_FALSE(cores().has_value());
  write("jobs/cpu.max", "250000 100000\n");
  CHECK(cores() == 3);

  write("membership", "5:cpuset:/jobs\n4:cpu,cpuacct:/outside/the/container\n");
  write("cpu,cpuacct/cpu.cfs_period_us", "100000\n");
  write("cpu,cpuacct/cpu.cfs_quota_us", "-1\n");
  CHECK_FALSE(cores().has_value());
  write("cpu,cpuacct/cpu.cfs_quota_us", "50000\n");
  CHECK(cores() == 1);
  std::filesystem::remove_all(root);
}

}  // namespace
}  // namespace minsalt::test
