// The part of the CUDA driver API that minsalt calls, declared here so that the build needs no
// toolkit.
#pragma once

#include <cstddef>
#include <cstdint>
#include <format>
#include <stdexcept>

#include "gpu/shared_library.hpp"

namespace minsalt::detail::cuda {

using Context = struct OpaqueContext*;
using Module = struct OpaqueModule*;
using Function = struct OpaqueFunction*;
using Stream = struct OpaqueStream*;
using Event = struct OpaqueEvent*;
using DeviceAddress = std::uint64_t;

inline constexpr int kAttributeComputeCapabilityMajor = 75;
inline constexpr int kAttributeComputeCapabilityMinor = 76;
inline constexpr int kJitErrorLogBuffer = 5;
inline constexpr int kJitErrorLogBufferSize = 6;
inline constexpr unsigned kStreamNonBlocking = 1;
inline constexpr unsigned kEventBlockingSync = 1;

/// A driver function. Calling it throws std::runtime_error if it returns an error.
template <class... Parameters>
class Call {
 public:
  Call(const SharedLibrary& library, const char* name)
      : name_(name),
        function_(library.find_function<int(Parameters...)>(name)),
        get_error_name_(library.find_function<int(int, const char**)>("cuGetErrorName")) {}

  void operator()(Parameters... arguments) const {
    const int status = function_(arguments...);
    if (status == 0) return;
    const char* error_name = nullptr;
    get_error_name_(status, &error_name);
    throw std::runtime_error(std::format("{} failed: {} ({})", name_,
                                         error_name ? error_name : "unknown error", status));
  }

  /// For clean-up, which has no use for an error.
  void call_unchecked(Parameters... arguments) const noexcept { function_(arguments...); }

 private:
  const char* name_;
  int (*function_)(Parameters...);
  int (*get_error_name_)(int, const char**);
};

/// Construction throws std::runtime_error if the driver is missing.
struct Api {
  SharedLibrary library{"libcuda.so.1"};

  Call<unsigned> initialize{library, "cuInit"};
  Call<int*> get_device_count{library, "cuDeviceGetCount"};
  Call<int*, int> get_device{library, "cuDeviceGet"};
  Call<char*, int, int> get_device_name{library, "cuDeviceGetName"};
  Call<int*, int, int> get_device_attribute{library, "cuDeviceGetAttribute"};

  Call<Context*, int> retain_primary_context{library, "cuDevicePrimaryCtxRetain"};
  Call<Context> push_context{library, "cuCtxPushCurrent_v2"};
  Call<Context*> pop_context{library, "cuCtxPopCurrent_v2"};

  Call<Module*, const void*, unsigned, int*, void**> load_module{library, "cuModuleLoadDataEx"};
  Call<Module> unload_module{library, "cuModuleUnload"};
  Call<Function*, Module, const char*> get_function{library, "cuModuleGetFunction"};

  Call<DeviceAddress*, std::size_t> allocate_device{library, "cuMemAlloc_v2"};
  Call<DeviceAddress> free_device{library, "cuMemFree_v2"};
  Call<void**, std::size_t> allocate_host{library, "cuMemAllocHost_v2"};
  Call<void*> free_host{library, "cuMemFreeHost"};
  Call<DeviceAddress, const void*, std::size_t, Stream> upload{library, "cuMemcpyHtoDAsync_v2"};
  Call<void*, DeviceAddress, std::size_t, Stream> download{library, "cuMemcpyDtoHAsync_v2"};
  Call<DeviceAddress, unsigned, std::size_t, Stream> fill_words{library, "cuMemsetD32Async"};

  Call<Stream*, unsigned> create_stream{library, "cuStreamCreate"};
  Call<Event*, unsigned> create_event{library, "cuEventCreate"};
  Call<Event> destroy_event{library, "cuEventDestroy_v2"};
  Call<Event, Stream> record_event{library, "cuEventRecord"};
  Call<Event> wait_for_event{library, "cuEventSynchronize"};
  Call<float*, Event, Event> get_elapsed_milliseconds{library, "cuEventElapsedTime"};

  /// The function, the grid's and the block's three dimensions, shared bytes, the stream, the
  /// kernel's parameters, and extra options.
  Call<Function, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, Stream,
       void**, void**>
      launch_kernel{library, "cuLaunchKernel"};
};

}  // namespace minsalt::detail::cuda
