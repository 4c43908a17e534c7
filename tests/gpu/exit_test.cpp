// Returns from main while a detached thread compiles, and fails if a static object is destroyed
// before that compilation ends.
#include <atomic>
#include <thread>

#include "exit_guard.hpp"
#include "gpu/device_registry.hpp"
#include "gpu/gpu_scanner.hpp"
#include "gpu/intercepted_device.hpp"
#include "gpu/small_job.hpp"
#include "gpu/test_devices.hpp"

namespace {

using namespace minsalt;

std::atomic<bool> has_compile_started = false;
std::atomic<bool> has_compile_ended = false;

void compile_until_exit(std::string& /*source*/) {
  has_compile_started = true;
  has_compile_started.notify_one();
  try {
    while (true) {
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
      const detail::ExitGuard throws_at_exit;
    }
  } catch (const std::runtime_error&) {
    has_compile_ended = true;
    throw;
  }
}

}  // namespace

int main() {
  const auto device = std::make_shared<test::InterceptedDevice>(
      detail::open_device(test::get_test_device_ids()[0]),
      test::DeviceHooks{.before_compile = compile_until_exit});
  const ValidJob job(test::make_small_job());
  std::thread([scanner = detail::make_gpu_scanner("exiting:0", device, job), job] {
    try {
      scanner->prepare(job.range().from);
    } catch (const DeviceError&) {
      return;
    }
  }).detach();
  has_compile_started.wait(false);
  // Stands for a static object that a driver's compiler creates on first use.
  return std::atexit([] { std::_Exit(has_compile_ended ? EXIT_SUCCESS : EXIT_FAILURE); });
}
