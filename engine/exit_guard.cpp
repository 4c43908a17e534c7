#include "exit_guard.hpp"

#include <unistd.h>

#include <atomic>
#include <chrono>
#include <cstdlib>
#include <stdexcept>
#include <thread>

namespace minsalt::detail {
namespace {

// A driver may hang, or call std::exit inside a guarded scope.
constexpr std::chrono::seconds kExitTimeout{10};

std::atomic<int> active_guard_count = 0;
// A forked child inherits the count, but none of the threads.
std::atomic<pid_t> guarded_process = 0;
std::atomic<bool> is_exiting = false;

void wait_for_guards() {
  if (is_exiting.exchange(true) || guarded_process != getpid()) return;
  const auto deadline = std::chrono::steady_clock::now() + kExitTimeout;
  while (active_guard_count > 0 && std::chrono::steady_clock::now() < deadline)
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
}

// std::exit destroys the calling thread's thread_local objects before any static one.
struct MainThreadExitHook {
  MainThreadExitHook() = default;
  MainThreadExitHook(const MainThreadExitHook&) = delete;
  MainThreadExitHook& operator=(const MainThreadExitHook&) = delete;
  ~MainThreadExitHook() {
    if (gettid() == getpid()) wait_for_guards();
  }
};

[[maybe_unused]] const bool kIsExitHookInstalled = [] {
  thread_local const MainThreadExitHook hook;
  // For an exit from another thread. oneTBB is loaded by now, so this precedes its handlers.
  register_exit_wait();
  return true;
}();

}  // namespace

ExitGuard::ExitGuard() : ExitGuard(std::nothrow) {
  if (is_exiting) throw std::runtime_error("the process is exiting");
}

ExitGuard::ExitGuard(std::nothrow_t) {
  guarded_process = getpid();
  ++active_guard_count;
}

ExitGuard::~ExitGuard() { --active_guard_count; }

bool is_process_exiting() { return is_exiting; }

void register_exit_wait() {
  if (std::atexit(wait_for_guards) != 0) throw std::runtime_error("std::atexit failed");
}

}  // namespace minsalt::detail
