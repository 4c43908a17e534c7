#include "minsalt/io_detail/event_loop.hpp"

#include <array>
#include <asio/bind_allocator.hpp>
#include <asio/io_context.hpp>
#include <asio/posix/stream_descriptor.hpp>
#include <asio/post.hpp>
#include <asio/steady_timer.hpp>
#include <system_error>
#include <thread>

#include "allocation.hpp"
#include "minsalt/io_detail/clock.hpp"

namespace minsalt::io_detail {
namespace {

struct Runner;
thread_local Runner* this_loop = nullptr;

struct LibraryClock : std::chrono::steady_clock {
  static Time now() noexcept { return io_detail::now(); }
};

using Executor = asio::io_context::executor_type;

struct Runner {
  Runner() try {
    std::thread([this] {
      this_loop = this;
      context.run();
    }).detach();
  } catch (const std::system_error& error) {
    throw std::system_error(error.code(), "cannot start the event loop");
  }

  asio::io_context context{1};
  asio::executor_work_guard<Executor> work{context.get_executor()};
};

// Never destroyed: the destructor of a static throttle still needs them.
template <Loop>
Runner& runner() {
  static Runner& instance = *new Runner;
  return instance;
}

}  // namespace

void start_event_loop() { runner<Loop::main>(); }

bool on_event_loop() noexcept { return this_loop != nullptr; }

void post(std::move_only_function<void()> function) { post(Loop::main, std::move(function)); }

void post(Loop loop, std::move_only_function<void()> function) {
  Runner& target = loop == Loop::main ? runner<Loop::main>() : runner<Loop::side>();
  asio::post(target.context, std::move(function));
}

struct Alarm::AsioTimer : Pooled {
  AsioTimer(Alarm& owner, Time when) : timer(this_loop->context, when), alarm(&owner) {}
  asio::basic_waitable_timer<LibraryClock, asio::wait_traits<LibraryClock>, Executor> timer;
  Alarm* alarm;  // Null once it is cleared. The handler may be queued already by then.
};

void Alarm::set(Time when) {
  clear();
  timer_ = new AsioTimer(*this, when);
  auto handler = [state = std::unique_ptr<AsioTimer>(timer_)](std::error_code) {
    if (state->alarm == nullptr) return;
    state->alarm->timer_ = nullptr;
    state->alarm->notify();
  };
  timer_->timer.async_wait(asio::bind_allocator(PoolAllocator<char>(), std::move(handler)));
}

void Alarm::clear() noexcept {
  if (timer_ == nullptr) return;
  timer_->alarm = nullptr;
  std::exchange(timer_, nullptr)->timer.cancel();
}

struct Timer::Call final : Alarm {
  explicit Call(std::move_only_function<void()> call) : function(std::move(call)) {}
  void notify() noexcept override { function(); }
  std::move_only_function<void()> function;
};

Timer::Timer(Time when, std::move_only_function<void()> function)
    : call_(new Call(std::move(function))) {
  // Asio keeps what the loop posts to itself in a queue of its own, out of order with the rest.
  if (this_loop == &runner<Loop::main>()) {
    call_->set(when);
  } else {
    post([call = call_, when] { call->set(when); });
  }
}

Timer::~Timer() {
  post([call = call_] { delete call; });
}

struct SocketWatch::Waits : std::enable_shared_from_this<Waits> {
  explicit Waits(int number) : descriptor(this_loop->context, number) {}

  // A wait that is no longer wanted stays: on a kept-alive socket it is soon wanted again.
  void arm(bool write) {
    if (!wanted[write] || std::exchange(armed[write], true)) return;
    using Descriptor = asio::posix::stream_descriptor;
    descriptor.async_wait(write ? Descriptor::wait_write : Descriptor::wait_read,
                          [self = shared_from_this(), write](std::error_code) {
                            self->armed[write] = false;
                            if (self->wanted[write]) self->on_ready(write);
                            self->arm(write);
                          });
  }

  asio::posix::stream_descriptor descriptor;
  std::function<void(bool)> on_ready;
  std::array<bool, 2> wanted{};
  std::array<bool, 2> armed{};
};

SocketWatch::SocketWatch(int descriptor) : waits_(std::make_shared<Waits>(descriptor)) {}

SocketWatch::~SocketWatch() {
  waits_->wanted = {};
  waits_->descriptor.release();
}

void SocketWatch::on_ready(std::function<void(bool)> function) {
  waits_->on_ready = std::move(function);
}

void SocketWatch::want(bool read, bool write) {
  waits_->wanted = {read, write};
  waits_->arm(false);
  waits_->arm(true);
}

}  // namespace minsalt::io_detail
