#pragma once

#include <new>

namespace minsalt::detail {

/// Marks a scope that calls a GPU driver, or creates or destroys a oneTBB arena. std::exit destroys
/// the static objects that those use while other threads still run, so it first waits until no such
/// scope is active. A program that must end at once calls std::_Exit.
class ExitGuard {
 public:
  /// Throws std::runtime_error if the process is exiting.
  ExitGuard();
  /// The scope must then check is_process_exiting() before it calls anything.
  explicit ExitGuard(std::nothrow_t);
  ExitGuard(const ExitGuard&) = delete;
  ExitGuard& operator=(const ExitGuard&) = delete;
  ~ExitGuard();
};

bool is_process_exiting();

/// Exit handlers run in reverse order of registration, so call this after loading a driver. The
/// main thread needs no such call: its std::exit waits before any handler runs.
void register_exit_wait();

}  // namespace minsalt::detail
