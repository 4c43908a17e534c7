// A libcuda.so.1 with one simulated GPU, so that the CUDA runtime and the generated PTX run on a
// machine without a card. Every command completes before its call returns. It rejects a call with
// no current context, an access outside an allocation, and a copy with pageable host memory.
#include <chrono>
#include <cstring>
#include <map>
#include <mutex>
#include <stdexcept>
#include <vector>

#include "ptx_interpreter.hpp"

namespace {

using minsalt::test::PtxInterpreter;
using Timestamp = std::chrono::steady_clock::time_point;

constexpr int kErrorInvalidValue = 1;
constexpr int kErrorInvalidContext = 201;

class Allocations {
 public:
  std::byte* allocate(std::size_t size) {
    // Not zero, so that a missing upload or reset shows.
    std::vector<std::byte> bytes(size, std::byte{0xa5});
    const auto address = reinterpret_cast<std::uint64_t>(bytes.data());
    return (blocks_[address] = std::move(bytes)).data();
  }

  void release(std::uint64_t address) {
    if (blocks_.erase(address) == 0) throw std::runtime_error("invalid address");
  }

  std::byte* resolve(std::uint64_t address, std::size_t size) {
    const auto block = blocks_.lower_bound(address);
    if (block == blocks_.end() || address - block->first + size > block->second.size())
      throw std::runtime_error("access outside an allocation");
    return &block->second[address - block->first];
  }

  std::byte* resolve(const void* pointer, std::size_t size) {
    return resolve(reinterpret_cast<std::uint64_t>(pointer), size);
  }

 private:
  std::map<std::uint64_t, std::vector<std::byte>, std::greater<>> blocks_;
};

struct Context {
  std::mutex mutex;
  Allocations device;
  Allocations host;
};

Context& get_context() {
  static auto* const context = new Context;
  return *context;
}

thread_local int context_depth = 0;

int run_in_context(const auto& action) {
  if (context_depth == 0) return kErrorInvalidContext;
  try {
    Context& context = get_context();
    const std::scoped_lock lock(context.mutex);
    action(context);
    return 0;
  } catch (const std::runtime_error&) {
    return kErrorInvalidValue;
  }
}

template <class Value>
int store_result(Value* result, std::type_identity_t<Value> value) {
  *result = value;
  return 0;
}

}  // namespace

#pragma GCC visibility push(default)
extern "C" {

int cuGetErrorName(int status, const char** name) {
  return store_result(name, status == kErrorInvalidContext ? "CUDA_ERROR_INVALID_CONTEXT"
                                                           : "CUDA_ERROR_INVALID_VALUE");
}
int cuInit(unsigned flags) { return flags == 0 ? 0 : kErrorInvalidValue; }
int cuDeviceGetCount(int* count) { return store_result(count, 1); }
int cuDeviceGet(int* device, int index) { return store_result(device, index); }
int cuDeviceGetName(char* name, int size, int /*device*/) {
  std::strncpy(name, "simulated GPU", static_cast<std::size_t>(size));
  return 0;
}
// Compute capability 9.0.
int cuDeviceGetAttribute(int* value, int attribute, int /*device*/) {
  return store_result(value, attribute == 75 ? 9 : 0);
}

int cuDevicePrimaryCtxRetain(Context** context, int /*device*/) {
  return store_result(context, &get_context());
}
int cuCtxPushCurrent_v2(Context* context) {
  if (context != &get_context()) return kErrorInvalidContext;
  ++context_depth;
  return 0;
}
int cuCtxPopCurrent_v2(Context** popped) {
  return run_in_context([&](Context& context) {
    *popped = &context;
    --context_depth;
  });
}

int cuModuleLoadDataEx(PtxInterpreter** module, const char* source, unsigned /*option_count*/,
                       int* /*options*/, void** /*values*/) {
  return run_in_context([&](Context&) { *module = new PtxInterpreter(source); });
}
int cuModuleUnload(PtxInterpreter* module) {
  return run_in_context([&](Context&) { delete module; });
}
int cuModuleGetFunction(PtxInterpreter** function, PtxInterpreter* module, const char* /*name*/) {
  return run_in_context([&](Context&) { *function = module; });
}
int cuLaunchKernel(PtxInterpreter* function, unsigned block_count, unsigned, unsigned,
                   unsigned block_size, unsigned, unsigned, unsigned /*shared_bytes*/,
                   void* /*stream*/, void** parameters, void** /*extra*/) {
  return run_in_context([&](Context& context) {
    function->run_grid(block_count, block_size, parameters,
                       [&](std::uint64_t address, std::size_t size) {
                         return context.device.resolve(address, size);
                       });
  });
}

int cuMemAlloc_v2(std::uint64_t* address, std::size_t size) {
  return run_in_context([&](Context& context) {
    *address = reinterpret_cast<std::uint64_t>(context.device.allocate(size));
  });
}
int cuMemFree_v2(std::uint64_t address) {
  return run_in_context([&](Context& context) { context.device.release(address); });
}
int cuMemAllocHost_v2(void** pointer, std::size_t size) {
  return run_in_context([&](Context& context) { *pointer = context.host.allocate(size); });
}
int cuMemFreeHost(void* pointer) {
  return run_in_context(
      [&](Context& context) { context.host.release(reinterpret_cast<std::uint64_t>(pointer)); });
}
int cuMemcpyHtoDAsync_v2(std::uint64_t destination, const void* source, std::size_t size,
                         void* /*stream*/) {
  return run_in_context([&](Context& context) {
    std::memcpy(context.device.resolve(destination, size), context.host.resolve(source, size),
                size);
  });
}
int cuMemcpyDtoHAsync_v2(void* destination, std::uint64_t source, std::size_t size,
                         void* /*stream*/) {
  return run_in_context([&](Context& context) {
    std::memcpy(context.host.resolve(destination, size), context.device.resolve(source, size),
                size);
  });
}
int cuMemsetD32Async(std::uint64_t address, unsigned value, std::size_t word_count,
                     void* /*stream*/) {
  return run_in_context([&](Context& context) {
    for (std::size_t i = 0; i < word_count; ++i)
      std::memcpy(context.device.resolve(address + 4 * i, 4), &value, 4);
  });
}

int cuStreamCreate(void** stream, unsigned /*flags*/) {
  return run_in_context([&](Context& context) { *stream = &context; });
}
int cuEventCreate(Timestamp** event, unsigned /*flags*/) {
  return run_in_context([&](Context&) { *event = new Timestamp; });
}
int cuEventDestroy_v2(Timestamp* event) {
  return run_in_context([&](Context&) { delete event; });
}
int cuEventRecord(Timestamp* event, void* /*stream*/) {
  return run_in_context([&](Context&) { *event = std::chrono::steady_clock::now(); });
}
int cuEventSynchronize(const Timestamp* event) {
  return *event == Timestamp() ? kErrorInvalidValue : 0;
}
int cuEventElapsedTime(float* milliseconds, const Timestamp* start, const Timestamp* end) {
  return store_result(milliseconds,
                      std::chrono::duration<float, std::milli>(*end - *start).count());
}
}
#pragma GCC visibility pop
