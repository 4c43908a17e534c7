#include "gpu/caching_device.hpp"

#include <doctest/doctest.h>

#include <atomic>

#include "gpu/device_registry.hpp"
#include "gpu/gpu_scanner.hpp"
#include "gpu/intercepted_device.hpp"
#include "gpu/small_job.hpp"
#include "gpu/test_devices.hpp"
#include "kernels/oracle.hpp"

namespace minsalt::test {
namespace {

std::shared_ptr<detail::Device> make_observed_cache(DeviceHooks hooks) {
  return detail::make_caching_device(std::make_unique<InterceptedDevice>(
      detail::open_device(get_test_device_ids()[0]), std::move(hooks)));
}

TEST_CASE("jobs with different messages and conditions share one compiled program") {
  std::atomic<int> compile_count = 0;
  const auto device =
      make_observed_cache({.before_compile = [&](std::string&) { ++compile_count; }});
  Job job = make_small_job();
  for (const char* message : {"device test {salt}", "another row {salt}", "a third row {salt}"}) {
    job.message = message;
    job.zero_bits = *job.zero_bits - 1;
    const ValidJob valid(job);
    CHECK(search_on_device(*detail::make_gpu_scanner("cached:0", device, valid), valid) ==
          oracle(valid));
  }
  CHECK(compile_count == 1);
}

TEST_CASE("a launcher that is destroyed in flight is waited for only when it is reused") {
  int launcher_count = 0;
  int wait_count = 0;
  const auto device = make_observed_cache({.before_create_launcher = [&] { ++launcher_count; },
                                           .after_wait = [&](const auto&...) { ++wait_count; }});
  const ValidJob job(make_small_job());
  const detail::GpuKernel kernel(job, job.range().from, device->get_target());
  device->create_launcher()->start(device->compile(kernel.get_source()),
                                   kernel.plan_launch(job.range(), {}, 0).input);
  CHECK(wait_count == 0);
  const auto reused = device->create_launcher();
  CHECK(wait_count == 1);
  CHECK(launcher_count == 1);
}

TEST_CASE("a launcher that has failed is not reused") {
  int launcher_count = 0;
  const auto device = make_observed_cache(
      {.before_create_launcher = [&] { ++launcher_count; },
       .before_start = [](const auto&) { throw std::runtime_error("device lost"); }});
  CHECK_THROWS_WITH(device->create_launcher()->start(nullptr, {}), "device lost");
  const auto replacement = device->create_launcher();
  CHECK(launcher_count == 2);
}

}  // namespace
}  // namespace minsalt::test
