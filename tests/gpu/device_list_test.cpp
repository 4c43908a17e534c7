#include <doctest/doctest.h>

#include <algorithm>
#include <set>

#include "gpu/device_registry.hpp"
#include "gpu/small_job.hpp"
#include "minsalt/detail/device_scanner.hpp"

namespace minsalt::test {
namespace {

TEST_CASE("each listed device has a name and its own id, and opens once") {
  const std::vector<DeviceInfo> devices = list_devices();
  REQUIRE_FALSE(devices.empty());
  std::set<std::string> ids;
  for (const DeviceInfo& device : devices) {
    CHECK_FALSE(device.name.empty());
    CHECK(ids.insert(device.id).second);
    CHECK(detail::open_device(device.id) == detail::open_device(device.id));
    if (device.name.starts_with("pthread")) CHECK_FALSE(device.is_gpu);
  }
}

TEST_CASE("CUDA either lists a device or gives the cause") {
  const auto is_cuda = [](const std::string& text) { return text.starts_with("cuda:"); };
  CHECK(std::ranges::any_of(list_devices(), is_cuda, &DeviceInfo::id) !=
        std::ranges::any_of(list_driver_errors(), is_cuda));
}

TEST_CASE("an unknown device id throws DeviceError that names it") {
  const ValidJob job(make_small_job());
  for (const char* id : {"opencl:999", "cuda:999", "opencl", "opencl:-1", "vulkan:0"}) {
    CHECK_THROWS_WITH_AS(detail::make_device_scanner(id, job), doctest::Contains(id), DeviceError);
  }
}

}  // namespace
}  // namespace minsalt::test
