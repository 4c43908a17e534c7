// Searches in a child that was forked while oneTBB's workers were running in the parent.
#include <sys/wait.h>
#include <unistd.h>

#include <cstdlib>
#include <thread>

#include "minsalt/find_first.hpp"

namespace {

// Ends once a thread other than the caller has tested a number, or else at the deadline.
bool uses_second_thread() {
  const auto is_other_thread = [caller = std::this_thread::get_id()](std::uint64_t) {
    return std::this_thread::get_id() != caller;
  };
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(30);
  return minsalt::find_first({}, is_other_thread, {.threads = 2, .deadline = deadline})
      .value.has_value();
}

}  // namespace

int main() {
  if (minsalt::usable_cores() < 2) return 77;
  if (!uses_second_thread()) return 1;
  const pid_t child = fork();
  if (child == 0) std::_Exit(uses_second_thread() ? 0 : 1);
  int status = 0;
  return waitpid(child, &status, 0) == child && status == 0 ? 0 : 2;
}
