#include "gpu/caching_device.hpp"

#include <algorithm>
#include <list>
#include <mutex>
#include <utility>

namespace minsalt::detail {
namespace {

// A job needs about ten programs, one for each salt length, and each takes under 1 MB.
constexpr std::size_t kMaxCachedProgramCount = 64;

class CachingDevice final : public Device {
 public:
  explicit CachingDevice(std::unique_ptr<Device> device) : device_(std::move(device)) {}

  KernelTarget get_target() const override { return device_->get_target(); }

  std::shared_ptr<const DeviceProgram> compile(const std::string& source) override {
    const std::shared_ptr<CachedProgram> entry = find_or_insert_program(source);
    const std::scoped_lock lock(entry->mutex);
    if (!entry->program) entry->program = device_->compile(source);
    return entry->program;
  }

  std::unique_ptr<Launcher> create_launcher() override {
    LauncherList node;
    {
      const std::scoped_lock lock(mutex_);
      if (!idle_launchers_.empty())
        node.splice(node.end(), idle_launchers_, idle_launchers_.begin());
    }
    if (node.empty()) node.push_back({device_->create_launcher()});
    if (std::exchange(node.front().is_in_flight, false)) node.front().launcher->wait();
    return std::make_unique<PooledLauncher>(*this, std::move(node));
  }

 private:
  struct CachedProgram {
    std::string source;
    std::mutex mutex;
    std::shared_ptr<const DeviceProgram> program;
  };

  struct LauncherEntry {
    std::unique_ptr<Launcher> launcher;
    bool is_in_flight = false;
  };
  // An entry moves between lists as a node, so that a destructor can return it without allocating.
  using LauncherList = std::list<LauncherEntry>;

  class PooledLauncher final : public Launcher {
   public:
    PooledLauncher(CachingDevice& owner, LauncherList node)
        : owner_(owner), node_(std::move(node)) {}
    PooledLauncher(const PooledLauncher&) = delete;
    PooledLauncher& operator=(const PooledLauncher&) = delete;

    ~PooledLauncher() override {
      if (!is_reusable_) return;
      const std::scoped_lock lock(owner_.mutex_);
      owner_.idle_launchers_.splice(owner_.idle_launchers_.end(), node_);
    }

    void start(std::shared_ptr<const DeviceProgram> program, const LaunchInput& input) override {
      is_reusable_ = false;
      node_.front().launcher->start(std::move(program), input);
      node_.front().is_in_flight = true;
      is_reusable_ = true;
    }

    LaunchOutput wait() override {
      is_reusable_ = false;
      LaunchOutput output = node_.front().launcher->wait();
      node_.front().is_in_flight = false;
      is_reusable_ = true;
      return output;
    }

   private:
    CachingDevice& owner_;
    LauncherList node_;
    // False after a call has thrown.
    bool is_reusable_ = true;
  };

  std::shared_ptr<CachedProgram> find_or_insert_program(const std::string& source) {
    // Unloading a program may wait for the device, so it happens after the lock is released.
    std::shared_ptr<CachedProgram> evicted;
    const std::scoped_lock lock(mutex_);
    const auto found =
        std::ranges::find_if(programs_, [&](const auto& entry) { return entry->source == source; });
    if (found != programs_.end()) {
      programs_.splice(programs_.begin(), programs_, found);
    } else {
      programs_.push_front(std::make_shared<CachedProgram>(source));
    }
    if (programs_.size() > kMaxCachedProgramCount) {
      evicted = std::move(programs_.back());
      programs_.pop_back();
    }
    return programs_.front();
  }

  std::unique_ptr<Device> device_;
  std::mutex mutex_;
  // The most recently used is first.
  std::list<std::shared_ptr<CachedProgram>> programs_;
  LauncherList idle_launchers_;
};

}  // namespace

std::unique_ptr<Device> make_caching_device(std::unique_ptr<Device> device) {
  return std::make_unique<CachingDevice>(std::move(device));
}

}  // namespace minsalt::detail
