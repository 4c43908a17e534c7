// The launch API that CUDA and OpenCL both implement. It knows no job and no salt. Every member
// reports a failure by throwing std::runtime_error.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "minsalt/detail/gpu_kernel.hpp"
#include "minsalt/devices.hpp"

namespace minsalt::detail {

/// A compiled kernel. Only the Device that compiled it can run it.
class DeviceProgram {
 public:
  virtual ~DeviceProgram() = default;
};

struct LaunchOutput {
  DeviceWords words;
  /// By the device's clock, without the time in its queue.
  double seconds = 0;
};

/// The buffers for one launch at a time. One thread at a time may use it.
class Launcher {
 public:
  virtual ~Launcher() = default;
  /// Copies `input` and enqueues the launch, without waiting for it.
  virtual void start(std::shared_ptr<const DeviceProgram> program, const LaunchInput& input) = 0;
  /// Sleeps until the launch that start() enqueued is complete.
  virtual LaunchOutput wait() = 0;
};

/// A context with one queue, which runs the launches of all its launchers in order. It must outlive
/// its programs and launchers. Thread-safe.
class Device {
 public:
  virtual ~Device() = default;
  virtual KernelTarget get_target() const = 0;
  virtual std::shared_ptr<const DeviceProgram> compile(const std::string& source) = 0;
  virtual std::unique_ptr<Launcher> create_launcher() = 0;
};

/// One API's devices. Thread-safe.
class Driver {
 public:
  struct Entry {
    std::string name;
    bool is_gpu = false;
    bool is_nvidia = false;
  };

  virtual ~Driver() = default;
  /// Never empty: a driver without devices fails to load.
  virtual const std::vector<Entry>& get_entries() const = 0;
  /// `index` is an index into get_entries(). The driver must outlive the device.
  virtual std::unique_ptr<Device> open_device(std::size_t index) const = 0;
};

/// Opens libcuda.so.1.
std::unique_ptr<Driver> load_cuda_driver();
/// Opens libOpenCL.so.1.
std::unique_ptr<Driver> load_opencl_driver();

}  // namespace minsalt::detail
