#include <algorithm>
#include <array>
#include <chrono>
#include <mutex>
#include <thread>

#include "gpu/buffer_size.hpp"
#include "gpu/device.hpp"
#include "gpu/opencl_api.hpp"

namespace minsalt::detail {
namespace {

constexpr cl_uint kNvidiaVendorId = 0x10de;

template <class Handle>
using OpenclHandle = std::shared_ptr<std::remove_pointer_t<Handle>>;

template <class Handle>
OpenclHandle<Handle> adopt_handle(Handle handle, const opencl::Call<cl_int(Handle)>& release) {
  return {handle, release.get_unchecked()};
}

// Returns what `query(keys..., size, value, size_result)` stores.
template <class Value>
Value query_value(const auto& query, auto... keys) {
  Value value{};
  query(keys..., sizeof value, &value, nullptr);
  return value;
}

// Returns the first line of the text that `query(keys..., size, value, size_result)` stores.
std::string query_first_line(const auto& query, auto... keys) {
  std::size_t size = 0;
  query(keys..., 0U, nullptr, &size);
  std::string text(size + 1, '\0');
  query(keys..., size, text.data(), nullptr);
  return text.substr(0, std::min(text.find('\0'), text.find('\n')));
}

struct OpenclContext {
  OpenclContext(const opencl::Api& loader, cl_device_id device_id)
      : api(loader),
        device(device_id),
        context(adopt_handle(api.create_context(nullptr, 1U, &device, nullptr, nullptr),
                             api.release_context)),
        queue(adopt_handle(api.create_queue(context.get(), device,
                                            cl_command_queue_properties{CL_QUEUE_PROFILING_ENABLE}),
                           api.release_queue)) {}

  const opencl::Api& api;
  cl_device_id device;
  OpenclHandle<cl_context> context;
  OpenclHandle<cl_command_queue> queue;
  // A kernel's arguments are shared state from clSetKernelArg until it is enqueued.
  std::mutex queue_mutex;
};

class OpenclProgram final : public DeviceProgram {
 public:
  OpenclProgram(const OpenclContext& context, const std::string& source) {
    const opencl::Api& api = context.api;
    const char* text = source.c_str();
    program_ = adopt_handle(api.create_program(context.context.get(), 1U, &text, nullptr),
                            api.release_program);
    try {
      // Some compilers print their warning count to the process's standard error.
      api.build_program(program_.get(), 1U, &context.device, "-w", nullptr, nullptr);
    } catch (const std::runtime_error& error) {
      throw std::runtime_error(
          std::format("{}: {}", error.what(),
                      query_first_line(api.get_build_info, program_.get(), context.device,
                                       cl_program_build_info{CL_PROGRAM_BUILD_LOG})));
    }
    kernel_ = adopt_handle(api.create_kernel(program_.get(), kKernelName), api.release_kernel);
    group_size_ = std::clamp<std::size_t>(
        query_value<std::size_t>(api.get_work_group_info, kernel_.get(), context.device,
                                 cl_kernel_work_group_info{CL_KERNEL_WORK_GROUP_SIZE}),
        1, kThreadsPerBlock);
  }

  cl_kernel get_kernel() const { return kernel_.get(); }
  std::size_t get_group_size() const { return group_size_; }

 private:
  OpenclHandle<cl_program> program_;
  OpenclHandle<cl_kernel> kernel_;
  std::size_t group_size_ = 0;
};

// Device memory, and mapped host memory of the same size. With pageable memory NVIDIA's driver
// spins in a non-blocking copy until the queue is empty.
class OpenclBuffer {
 public:
  explicit OpenclBuffer(const OpenclContext& context) : context_(context) {}
  OpenclBuffer(const OpenclBuffer&) = delete;
  OpenclBuffer& operator=(const OpenclBuffer&) = delete;
  ~OpenclBuffer() { unmap_host_words(); }

  cl_mem get_memory() const { return device_.get(); }
  std::uint32_t* get_host_words() const { return host_words_; }

  void reserve(std::size_t word_count, std::size_t max_size = ~std::size_t{0}) {
    const std::size_t size = std::min(choose_buffer_size(word_count), max_size);
    if (size <= size_) return;
    const opencl::Api& api = context_.api;
    const auto allocate = [&](cl_mem_flags flags) {
      return adopt_handle(api.create_buffer(context_.context.get(), flags, size, nullptr),
                          api.release_buffer);
    };
    unmap_host_words();
    device_ = allocate(CL_MEM_READ_WRITE);
    host_ = allocate(CL_MEM_ALLOC_HOST_PTR);
    host_words_ = static_cast<std::uint32_t*>(
        api.map_buffer(context_.queue.get(), host_.get(), cl_bool{CL_TRUE},
                       cl_map_flags{CL_MAP_READ | CL_MAP_WRITE}, 0U, size, 0U, nullptr, nullptr));
    size_ = size;
  }

  // Requires an earlier reserve().
  void upload(std::span<const std::uint32_t> words) {
    if (words.empty()) return;
    std::ranges::copy(words, host_words_);
    context_.api.upload(context_.queue.get(), device_.get(), cl_bool{CL_FALSE}, 0U,
                        words.size_bytes(), host_words_, 0U, nullptr, nullptr);
  }

 private:
  void unmap_host_words() {
    if (!host_words_) return;
    context_.api.unmap_buffer.get_unchecked()(context_.queue.get(), host_.get(), host_words_, 0,
                                              nullptr, nullptr);
    host_words_ = nullptr;
    size_ = 0;
  }

  const OpenclContext& context_;
  OpenclHandle<cl_mem> device_;
  OpenclHandle<cl_mem> host_;
  std::uint32_t* host_words_ = nullptr;
  std::size_t size_ = 0;
};

class OpenclLauncher final : public Launcher {
 public:
  explicit OpenclLauncher(OpenclContext& context)
      : context_(context),
        tables_(context),
        high_rows_(context),
        output_(context),
        arguments_(context) {}

  void start(std::shared_ptr<const DeviceProgram> program, const LaunchInput& input) override {
    const opencl::Api& api = context_.api;
    cl_command_queue queue = context_.queue.get();
    program_ = std::move(program);
    const auto& compiled = dynamic_cast<const OpenclProgram&>(*program_);
    output_size_ = input.output_size;
    tables_.reserve(input.tables->size());
    high_rows_.reserve(input.high_rows.size());
    output_.reserve(output_size_);
    arguments_.reserve(input.arguments.size(), kMaxArgumentBytes);

    const std::scoped_lock lock(context_.queue_mutex);
    if (input.tables != uploaded_tables_) tables_.upload(*input.tables);
    uploaded_tables_ = input.tables;
    high_rows_.upload(input.high_rows);
    output_.upload(DeviceWords{0});
    arguments_.upload(input.arguments);
    for (cl_uint index = 0;
         const OpenclBuffer* buffer : {&tables_, &high_rows_, &output_, &arguments_}) {
      const std::array memory{buffer->get_memory()};
      api.set_kernel_argument(compiled.get_kernel(), index++, sizeof memory,
                              static_cast<const void*>(memory.data()));
    }
    const std::size_t group_size = compiled.get_group_size();
    const std::size_t thread_count =
        (input.thread_count + group_size - 1) / group_size * group_size;
    cl_event event = nullptr;
    api.launch_kernel(queue, compiled.get_kernel(), 1U, nullptr, &thread_count, &group_size, 0U,
                      nullptr, &event);
    kernel_event_ = adopt_handle(event, api.release_event);
    api.download(queue, output_.get_memory(), cl_bool{CL_FALSE}, 0U,
                 output_size_ * sizeof(std::uint32_t), output_.get_host_words(), 0U, nullptr,
                 &event);
    download_event_ = adopt_handle(event, api.release_event);
    api.flush_queue(queue);
  }

  // NVIDIA's clWaitForEvents spins, so this polls. The other launch in flight covers the delay.
  LaunchOutput wait() override {
    using namespace std::chrono_literals;
    for (auto delay = 50us; !is_complete(kernel_event_) || !is_complete(download_event_);
         delay = std::min(2 * delay, 2000us)) {
      std::this_thread::sleep_for(delay);
    }
    const auto get_nanoseconds = [&](cl_profiling_info moment) {
      return query_value<cl_ulong>(context_.api.get_profiling_info, kernel_event_.get(), moment);
    };
    const cl_ulong nanoseconds =
        get_nanoseconds(CL_PROFILING_COMMAND_END) - get_nanoseconds(CL_PROFILING_COMMAND_START);
    return {DeviceWords(std::from_range, std::span(output_.get_host_words(), output_size_)),
            static_cast<double>(nanoseconds) / 1e9};
  }

 private:
  bool is_complete(const OpenclHandle<cl_event>& event) const {
    const auto status = query_value<cl_int>(context_.api.get_event_info, event.get(),
                                            cl_event_info{CL_EVENT_COMMAND_EXECUTION_STATUS});
    if (status < 0) throw std::runtime_error(std::format("launch failed: OpenCL error {}", status));
    return status == CL_COMPLETE;
  }

  OpenclContext& context_;
  std::shared_ptr<const DeviceProgram> program_;
  std::shared_ptr<const DeviceWords> uploaded_tables_;
  OpenclBuffer tables_;
  OpenclBuffer high_rows_;
  OpenclBuffer output_;
  OpenclBuffer arguments_;
  OpenclHandle<cl_event> kernel_event_;
  OpenclHandle<cl_event> download_event_;
  std::size_t output_size_ = 0;
};

class OpenclDevice final : public Device {
 public:
  OpenclDevice(const opencl::Api& api, cl_device_id device) : context_(api, device) {}

  KernelTarget get_target() const override { return {KernelLanguage::opencl_c}; }

  std::shared_ptr<const DeviceProgram> compile(const std::string& source) override {
    return std::make_shared<OpenclProgram>(context_, source);
  }

  std::unique_ptr<Launcher> create_launcher() override {
    return std::make_unique<OpenclLauncher>(context_);
  }

 private:
  OpenclContext context_;
};

// Returns the handles that `list(keys..., capacity, handles, count)` stores, or none if it fails:
// that is how OpenCL reports an empty list, and one broken platform must not hide the others.
template <class Handle>
std::vector<Handle> list_handles(const auto& list, auto... keys) {
  cl_uint count = 0;
  if (list.get_unchecked()(keys..., 0, nullptr, &count) != CL_SUCCESS) return {};
  std::vector<Handle> handles(count);
  if (list.get_unchecked()(keys..., count, handles.data(), nullptr) != CL_SUCCESS) return {};
  return handles;
}

class OpenclDriver final : public Driver {
 public:
  OpenclDriver() {
    for (cl_platform_id platform : list_handles<cl_platform_id>(api_.get_platforms)) {
      devices_.append_range(list_handles<cl_device_id>(api_.get_devices, platform,
                                                       cl_device_type{CL_DEVICE_TYPE_ALL}));
    }
    if (devices_.empty()) throw std::runtime_error("no installed platform lists a device");
    const auto& query = api_.get_device_info;
    for (cl_device_id device : devices_) {
      const auto type = query_value<cl_device_type>(query, device, cl_device_info{CL_DEVICE_TYPE});
      const auto vendor = query_value<cl_uint>(query, device, cl_device_info{CL_DEVICE_VENDOR_ID});
      entries_.push_back({.name = query_first_line(query, device, cl_device_info{CL_DEVICE_NAME}),
                          .is_gpu = (type & CL_DEVICE_TYPE_GPU) != 0,
                          .is_nvidia = vendor == kNvidiaVendorId});
    }
  }

  const std::vector<Entry>& get_entries() const override { return entries_; }

  std::unique_ptr<Device> open_device(std::size_t index) const override {
    return std::make_unique<OpenclDevice>(api_, devices_[index]);
  }

 private:
  opencl::Api api_;
  std::vector<cl_device_id> devices_;
  std::vector<Entry> entries_;
};

}  // namespace

std::unique_ptr<Driver> load_opencl_driver() { return std::make_unique<OpenclDriver>(); }

}  // namespace minsalt::detail
