#pragma once

#include <atomic>
#include <stop_token>
#include <thread>

namespace minsalt::cli {

/// Turns the first SIGINT, SIGTERM or SIGHUP into a stop request, for as long as it lives, and from
/// then on cancels writes to a blocked stdout or stderr. An ignored SIGHUP stays ignored. Another
/// signal a second later ends the process, so a program that is stuck on a read can still be ended.
/// Only one may exist at a time.
class Interrupt {
 public:
  Interrupt();
  Interrupt(const Interrupt&) = delete;
  Interrupt& operator=(const Interrupt&) = delete;
  ~Interrupt();

  std::stop_token token() const { return source_.get_token(); }
  /// Requests a stop without a signal.
  void request_stop() { source_.request_stop(); }

  /// 128 plus the signal's number, or 0 before any signal.
  int exit_code() const { return exit_code_; }

 private:
  std::stop_source source_;
  std::atomic<int> exit_code_ = 0;
  std::jthread listener_;
};

}  // namespace minsalt::cli
