// The exceptions by which tasks, groups and throttles talk to each other.
#pragma once

#include <chrono>
#include <exception>
#include <minsalt/timeout.hpp>
#include <stdexcept>
#include <string>
#include <vector>

namespace [[gnu::visibility("default")]] minsalt {

/// The task was asked to stop, and did not finish its work.
class Cancelled : public std::runtime_error {
 public:
  explicit Cancelled(const std::string& cause = "cancelled") : std::runtime_error(cause) {}
};

/// The cause of the cancellation was a group's deadline.
class TimedOut : public Cancelled {
 public:
  TimedOut() : Cancelled("the deadline has passed") {}
};

/// Every error of a group that reports all of them, in the order in which they happened.
class GroupError : public std::runtime_error {
 public:
  explicit GroupError(std::vector<std::exception_ptr> errors);
  const std::vector<std::exception_ptr>& errors() const { return errors_; }

 private:
  std::vector<std::exception_ptr> errors_;
};

/// Why an attempt failed in a way that may pass.
struct Setback {
  /// The other side refused because of load. An adaptive limit takes note.
  bool overloaded = false;
  /// The least time to wait, as in Retry-After. Other tasks with the same key wait too.
  Timeout wait{};
};

/// Thrown by a task that is safe to run again from its start. When no attempt is left, the task
/// fails with a plain std::runtime_error, so that an enclosing task is not repeated as well.
class Retry : public std::runtime_error {
 public:
  explicit Retry(const std::string& cause, Setback setback = {})
      : std::runtime_error(cause), setback_(setback) {}
  Setback setback() const { return setback_; }

 private:
  Setback setback_;
};

}  // namespace minsalt
