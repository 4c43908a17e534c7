// A Device decorator through which tests observe calls and inject faults.
#pragma once

#include <functional>
#include <memory>
#include <utility>

#include "gpu/device.hpp"

namespace minsalt::test {

/// Each hook may change its arguments, throw or block. An empty one is skipped.
struct DeviceHooks {
  std::function<void()> before_create_launcher;
  std::function<void(std::string& source)> before_compile;
  std::function<void(detail::LaunchInput&)> before_start;
  std::function<void(const detail::LaunchInput&, detail::LaunchOutput&)> after_wait;
};

class InterceptedDevice final : public detail::Device {
 public:
  InterceptedDevice(std::shared_ptr<Device> device, DeviceHooks hooks)
      : device_(std::move(device)), hooks_(std::move(hooks)) {}

  detail::KernelTarget get_target() const override { return device_->get_target(); }

  std::shared_ptr<const detail::DeviceProgram> compile(const std::string& source) override {
    std::string changed = source;
    if (hooks_.before_compile) hooks_.before_compile(changed);
    return device_->compile(changed);
  }

  std::unique_ptr<detail::Launcher> create_launcher() override {
    if (hooks_.before_create_launcher) hooks_.before_create_launcher();
    return std::make_unique<InterceptedLauncher>(device_->create_launcher(), hooks_);
  }

 private:
  class InterceptedLauncher final : public detail::Launcher {
   public:
    InterceptedLauncher(std::unique_ptr<Launcher> launcher, const DeviceHooks& hooks)
        : launcher_(std::move(launcher)), hooks_(hooks) {}

    void start(std::shared_ptr<const detail::DeviceProgram> program,
               const detail::LaunchInput& input) override {
      input_ = input;
      if (hooks_.before_start) hooks_.before_start(input_);
      launcher_->start(std::move(program), input_);
    }

    detail::LaunchOutput wait() override {
      detail::LaunchOutput output = launcher_->wait();
      if (hooks_.after_wait) hooks_.after_wait(input_, output);
      return output;
    }

   private:
    std::unique_ptr<Launcher> launcher_;
    const DeviceHooks& hooks_;
    detail::LaunchInput input_;
  };

  std::shared_ptr<Device> device_;
  DeviceHooks hooks_;
};

}  // namespace minsalt::test
