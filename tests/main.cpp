#define DOCTEST_CONFIG_IMPLEMENT
#include <doctest/doctest.h>
#include <oneapi/tbb/global_control.h>

int main(int argc, char** argv) {
  // oneTBB's workers start and detach each other. One that has ended at exit before its starter
  // could detach it is a thread leak to ThreadSanitizer, so they are joined here.
  tbb::task_scheduler_handle scheduler{tbb::attach{}};
  const int exit_code = doctest::Context(argc, argv).run();
  tbb::finalize(scheduler, std::nothrow);
  return exit_code;
}
