#include <algorithm>
#include <array>
#include <mutex>
#include <utility>

#include "gpu/buffer_size.hpp"
#include "gpu/cuda_api.hpp"
#include "gpu/device.hpp"

namespace minsalt::detail {
namespace {

// The primary context is shared with the host program's own CUDA code, and is never released.
struct CudaContext {
  const cuda::Api& api;
  cuda::Context context = nullptr;
  cuda::Stream stream = nullptr;
  // Keeps the commands of one launch together in the stream.
  std::mutex stream_mutex;
};

// Makes a context current on this thread for a scope. If that fails, so does the next call.
class CurrentContext {
 public:
  explicit CurrentContext(const CudaContext& context) : api_(context.api) {
    api_.push_context.call_unchecked(context.context);
  }
  CurrentContext(const CurrentContext&) = delete;
  CurrentContext& operator=(const CurrentContext&) = delete;
  ~CurrentContext() {
    cuda::Context popped = nullptr;
    api_.pop_context.call_unchecked(&popped);
  }

 private:
  const cuda::Api& api_;
};

// Owns a driver object.
template <class Handle>
class CudaHandle {
 public:
  CudaHandle(const CudaContext& context, const cuda::Call<Handle>& release)
      : context_(context), release_(release) {}
  CudaHandle(const CudaHandle&) = delete;
  CudaHandle& operator=(const CudaHandle&) = delete;
  ~CudaHandle() { reset(); }

  Handle get() const { return handle_; }

  // Releases the object, and returns where the driver is to store the next one.
  Handle* reset() {
    if (handle_) {
      const CurrentContext current(context_);
      release_.call_unchecked(std::exchange(handle_, {}));
    }
    return &handle_;
  }

 private:
  const CudaContext& context_;
  const cuda::Call<Handle>& release_;
  Handle handle_{};
};

class CudaProgram final : public DeviceProgram {
 public:
  CudaProgram(const CudaContext& context, const std::string& source)
      : module_(context, context.api.unload_module) {
    const CurrentContext current(context);
    std::array<char, 1024> log{};
    std::array options{cuda::kJitErrorLogBuffer, cuda::kJitErrorLogBufferSize};
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the API passes integer options as pointers.
    std::array<void*, 2> values{log.data(), reinterpret_cast<void*>(log.size() - 1)};
    try {
      context.api.load_module(module_.reset(), source.c_str(), options.size(), options.data(),
                              values.data());
    } catch (const std::runtime_error& error) {
      const std::string_view text(log.data());
      if (text.empty()) throw;
      throw std::runtime_error(
          std::format("{}: {}", error.what(), text.substr(0, text.find('\n'))));
    }
    context.api.get_function(&function_, module_.get(), kKernelName);
  }

  cuda::Function get_function() const { return function_; }

 private:
  CudaHandle<cuda::Module> module_;
  cuda::Function function_ = nullptr;
};

// Device memory, and page-locked host memory of the same size. A copy from or to pageable memory
// would block the caller.
class CudaBuffer {
 public:
  explicit CudaBuffer(const CudaContext& context)
      : context_(context),
        host_(context, context.api.free_host),
        device_(context, context.api.free_device) {}

  cuda::DeviceAddress get_address() const { return device_.get(); }
  std::uint32_t* get_host_words() const { return static_cast<std::uint32_t*>(host_.get()); }

  void reserve(std::size_t word_count) {
    const std::size_t size = choose_buffer_size(word_count);
    if (size <= size_) return;
    size_ = 0;
    context_.api.allocate_host(host_.reset(), size);
    context_.api.allocate_device(device_.reset(), size);
    size_ = size;
  }

  void upload(std::span<const std::uint32_t> words) {
    reserve(words.size());
    if (words.empty()) return;
    std::ranges::copy(words, get_host_words());
    context_.api.upload(device_.get(), host_.get(), words.size_bytes(), context_.stream);
  }

 private:
  const CudaContext& context_;
  CudaHandle<void*> host_;
  CudaHandle<cuda::DeviceAddress> device_;
  std::size_t size_ = 0;
};

class CudaLauncher final : public Launcher {
 public:
  explicit CudaLauncher(CudaContext& context)
      : context_(context),
        start_event_(context, context.api.destroy_event),
        end_event_(context, context.api.destroy_event),
        tables_(context),
        high_rows_(context),
        output_(context) {
    const CurrentContext current(context);
    context.api.create_event(start_event_.reset(), 0);
    // Without this flag the driver spins while it waits.
    context.api.create_event(end_event_.reset(), cuda::kEventBlockingSync);
  }

  void start(std::shared_ptr<const DeviceProgram> program, const LaunchInput& input) override {
    const cuda::Api& api = context_.api;
    const CurrentContext current(context_);
    program_ = std::move(program);
    output_size_ = input.output_size;
    output_.reserve(output_size_);

    const std::scoped_lock lock(context_.stream_mutex);
    if (input.tables != uploaded_tables_) tables_.upload(*input.tables);
    uploaded_tables_ = input.tables;
    api.record_event(start_event_.get(), context_.stream);
    high_rows_.upload(input.high_rows);
    api.fill_words(output_.get_address(), 0, 1, context_.stream);
    std::array addresses{tables_.get_address(), high_rows_.get_address(), output_.get_address()};
    DeviceWords arguments = input.arguments;
    std::array<void*, 4> parameters{addresses.data(), &addresses[1], &addresses[2],
                                    arguments.data()};
    api.launch_kernel(dynamic_cast<const CudaProgram&>(*program_).get_function(),
                      (input.thread_count + kThreadsPerBlock - 1) / kThreadsPerBlock, 1, 1,
                      kThreadsPerBlock, 1, 1, 0, context_.stream, parameters.data(), nullptr);
    api.download(output_.get_host_words(), output_.get_address(),
                 output_size_ * sizeof(std::uint32_t), context_.stream);
    api.record_event(end_event_.get(), context_.stream);
  }

  LaunchOutput wait() override {
    const CurrentContext current(context_);
    context_.api.wait_for_event(end_event_.get());
    float milliseconds = 0;
    context_.api.get_elapsed_milliseconds(&milliseconds, start_event_.get(), end_event_.get());
    return {DeviceWords(std::from_range, std::span(output_.get_host_words(), output_size_)),
            milliseconds / 1e3};
  }

 private:
  CudaContext& context_;
  std::shared_ptr<const DeviceProgram> program_;
  std::shared_ptr<const DeviceWords> uploaded_tables_;
  CudaHandle<cuda::Event> start_event_;
  CudaHandle<cuda::Event> end_event_;
  CudaBuffer tables_;
  CudaBuffer high_rows_;
  CudaBuffer output_;
  std::size_t output_size_ = 0;
};

class CudaDevice final : public Device {
 public:
  CudaDevice(const cuda::Api& api, int device) : context_{api} {
    int major = 0;
    int minor = 0;
    api.get_device_attribute(&major, cuda::kAttributeComputeCapabilityMajor, device);
    api.get_device_attribute(&minor, cuda::kAttributeComputeCapabilityMinor, device);
    target_ = {KernelLanguage::ptx, static_cast<unsigned>(10 * major + minor)};
    api.retain_primary_context(&context_.context, device);
    const CurrentContext current(context_);
    api.create_stream(&context_.stream, cuda::kStreamNonBlocking);
  }

  KernelTarget get_target() const override { return target_; }

  std::shared_ptr<const DeviceProgram> compile(const std::string& source) override {
    return std::make_shared<CudaProgram>(context_, source);
  }

  std::unique_ptr<Launcher> create_launcher() override {
    return std::make_unique<CudaLauncher>(context_);
  }

 private:
  CudaContext context_;
  KernelTarget target_;
};

class CudaDriver final : public Driver {
 public:
  CudaDriver() {
    api_.initialize(0);
    int count = 0;
    api_.get_device_count(&count);
    if (count == 0) throw std::runtime_error("the driver lists no device");
    for (int index = 0; index < count; ++index) {
      api_.get_device(&devices_.emplace_back(), index);
      std::array<char, 256> name{};
      api_.get_device_name(name.data(), name.size() - 1, devices_.back());
      entries_.push_back({.name = name.data(), .is_gpu = true, .is_nvidia = true});
    }
  }

  const std::vector<Entry>& get_entries() const override { return entries_; }

  std::unique_ptr<Device> open_device(std::size_t index) const override {
    return std::make_unique<CudaDevice>(api_, devices_[index]);
  }

 private:
  cuda::Api api_;
  std::vector<int> devices_;
  std::vector<Entry> entries_;
};

}  // namespace

std::unique_ptr<Driver> load_cuda_driver() { return std::make_unique<CudaDriver>(); }

}  // namespace minsalt::detail
