#include "gpu/device_registry.hpp"

#include <array>
#include <format>
#include <mutex>

#include "exit_guard.hpp"
#include "gpu/caching_device.hpp"
#include "minsalt/parse.hpp"
#include "posix/fork_detector.hpp"

namespace minsalt {
namespace detail {
namespace {

// One API's driver and its open devices, each loaded on demand.
class DriverSlot {
 public:
  using Loader = std::unique_ptr<Driver> (*)();

  DriverSlot(std::string_view api_name, Loader load) : api_name_(api_name), load_(load) {}

  std::string_view get_api_name() const { return api_name_; }
  std::string format_id(std::size_t index) const { return std::format("{}:{}", api_name_, index); }

  // Empty if the driver failed to load.
  std::span<const Driver::Entry> get_entries() {
    return get_error().empty() ? driver_->get_entries() : std::span<const Driver::Entry>();
  }

  // Empty if the driver loaded.
  const std::string& get_error() {
    if (fork_detector_.is_inherited()) return fork_error_;
    load_once();
    return error_;
  }

  std::size_t find_index(std::string_view device_id) {
    if (!get_error().empty()) throw std::runtime_error(get_error());
    for (std::size_t index = 0; index < devices_.size(); ++index) {
      if (format_id(index) == device_id) return index;
    }
    throw std::runtime_error(
        std::format("no such device; the last is {}", format_id(devices_.size() - 1)));
  }

  std::shared_ptr<Device> open(std::string_view device_id) {
    const std::size_t index = find_index(device_id);
    const ExitGuard guard;
    const std::scoped_lock lock(devices_[index].mutex);
    std::shared_ptr<Device>& device = devices_[index].device;
    if (!device) device = make_caching_device(driver_->open_device(index));
    return device;
  }

 private:
  struct OpenDevice {
    std::mutex mutex;
    std::shared_ptr<Device> device;
  };

  void load_once() {
    std::call_once(load_flag_, [&] {
      try {
        const ExitGuard guard;
        std::unique_ptr<Driver> driver = load_();
        register_exit_wait();
        devices_ = std::vector<OpenDevice>(driver->get_entries().size());
        driver_ = std::move(driver);
      } catch (const std::runtime_error& error) {
        error_ = error.what();
      }
    });
  }

  std::string_view api_name_;
  Loader load_;
  std::once_flag load_flag_;
  std::unique_ptr<Driver> driver_;
  std::string error_;
  ForkDetector fork_detector_;
  std::string fork_error_ = "the driver was loaded before fork(), and is unusable in the child";
  std::vector<OpenDevice> devices_;
};

std::unique_ptr<Driver> load_cuda_driver_if_enabled() {
#if MINSALT_CUDA
  return load_cuda_driver();
#else
  throw std::runtime_error("off in this build (MINSALT_CUDA), so NVIDIA cards need OpenCL");
#endif
}

// Never destroyed: a feeder may still be running when another thread calls std::exit.
std::array<DriverSlot, 2>& get_driver_slots() {
  static auto* const slots = new std::array<DriverSlot, 2>{
      {{"cuda", load_cuda_driver_if_enabled}, {"opencl", load_opencl_driver}}};
  return *slots;
}

// Calls `member` on the slot of the id's API.
auto call_driver_slot(auto member, std::string_view device_id) {
  for (DriverSlot& slot : get_driver_slots()) {
    if (device_id.substr(0, device_id.find(':')) != slot.get_api_name()) continue;
    try {
      return (slot.*member)(device_id);
    } catch (const std::runtime_error& error) {
      throw DeviceError(std::format("{}: {}", device_id, error.what()));
    }
  }
  throw DeviceError(
      std::format("{}: invalid device id, expected cuda:N or opencl:N", quote(device_id)));
}

}  // namespace

std::shared_ptr<Device> open_device(std::string_view device_id) {
  return call_driver_slot(&DriverSlot::open, device_id);
}

void check_device_id(std::string_view device_id) {
  call_driver_slot(&DriverSlot::find_index, device_id);
}

}  // namespace detail

std::vector<DeviceInfo> list_devices() {
  std::vector<DeviceInfo> devices;
  for (detail::DriverSlot& slot : detail::get_driver_slots()) {
    // NVIDIA's OpenCL runs on its CUDA driver, so it lists no card that CUDA does not.
    const bool has_cuda_devices = !devices.empty();
    const auto entries = slot.get_entries();
    for (std::size_t index = 0; index < entries.size(); ++index) {
      if (has_cuda_devices && entries[index].is_nvidia) continue;
      devices.push_back({slot.format_id(index), entries[index].name, entries[index].is_gpu});
    }
  }
  return devices;
}

std::vector<std::string> list_driver_errors() {
  std::vector<std::string> errors;
  for (detail::DriverSlot& slot : detail::get_driver_slots()) {
    if (!slot.get_error().empty())
      errors.push_back(std::format("{}: {}", slot.get_api_name(), slot.get_error()));
  }
  return errors;
}

}  // namespace minsalt
