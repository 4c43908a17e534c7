// The part of OpenCL 1.2 that minsalt calls.
#pragma once

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include <format>
#include <stdexcept>
#include <type_traits>

#include "gpu/shared_library.hpp"

namespace minsalt::detail::opencl {

/// A loader function. Calling it throws std::runtime_error if it reports an error. A function that
/// returns an object is called without its last parameter, which is the status.
template <class Signature>
class Call {
 public:
  Call(const SharedLibrary& library, const char* name)
      : name_(name), function_(library.find_function<Signature>(name)) {}

  template <class... Arguments>
  auto operator()(Arguments... arguments) const {
    if constexpr (std::is_invocable_v<Signature, Arguments...>) {
      check_status(function_(arguments...));
    } else {
      cl_int status = CL_SUCCESS;
      auto* const object = function_(arguments..., &status);
      check_status(status);
      return object;
    }
  }

  /// For clean-up, and for errors that the caller handles.
  Signature* get_unchecked() const { return function_; }

 private:
  void check_status(cl_int status) const {
    if (status != CL_SUCCESS)
      throw std::runtime_error(std::format("{} failed: OpenCL error {}", name_, status));
  }

  const char* name_;
  Signature* function_;
};

// NOLINTBEGIN(bugprone-macro-parentheses): `member` is a declared name.
#define MINSALT_OPENCL_CALL(member, function) \
  Call<decltype(function)> member { library, #function }
// NOLINTEND(bugprone-macro-parentheses)

/// Construction throws std::runtime_error if the loader is missing.
struct Api {
  SharedLibrary library{"libOpenCL.so.1"};

  MINSALT_OPENCL_CALL(get_platforms, clGetPlatformIDs);
  MINSALT_OPENCL_CALL(get_devices, clGetDeviceIDs);
  MINSALT_OPENCL_CALL(get_device_info, clGetDeviceInfo);
  MINSALT_OPENCL_CALL(create_context, clCreateContext);
  MINSALT_OPENCL_CALL(release_context, clReleaseContext);
  MINSALT_OPENCL_CALL(create_queue, clCreateCommandQueue);
  MINSALT_OPENCL_CALL(release_queue, clReleaseCommandQueue);
  MINSALT_OPENCL_CALL(flush_queue, clFlush);

  MINSALT_OPENCL_CALL(create_program, clCreateProgramWithSource);
  MINSALT_OPENCL_CALL(build_program, clBuildProgram);
  MINSALT_OPENCL_CALL(get_build_info, clGetProgramBuildInfo);
  MINSALT_OPENCL_CALL(release_program, clReleaseProgram);
  MINSALT_OPENCL_CALL(create_kernel, clCreateKernel);
  MINSALT_OPENCL_CALL(get_work_group_info, clGetKernelWorkGroupInfo);
  MINSALT_OPENCL_CALL(set_kernel_argument, clSetKernelArg);
  MINSALT_OPENCL_CALL(launch_kernel, clEnqueueNDRangeKernel);
  MINSALT_OPENCL_CALL(release_kernel, clReleaseKernel);

  MINSALT_OPENCL_CALL(create_buffer, clCreateBuffer);
  MINSALT_OPENCL_CALL(map_buffer, clEnqueueMapBuffer);
  MINSALT_OPENCL_CALL(unmap_buffer, clEnqueueUnmapMemObject);
  MINSALT_OPENCL_CALL(upload, clEnqueueWriteBuffer);
  MINSALT_OPENCL_CALL(download, clEnqueueReadBuffer);
  MINSALT_OPENCL_CALL(release_buffer, clReleaseMemObject);

  MINSALT_OPENCL_CALL(get_event_info, clGetEventInfo);
  MINSALT_OPENCL_CALL(get_profiling_info, clGetEventProfilingInfo);
  MINSALT_OPENCL_CALL(release_event, clReleaseEvent);
};

#undef MINSALT_OPENCL_CALL

}  // namespace minsalt::detail::opencl
