// Exits with status 0 from within a task of a static throttle. The argument selects the context.
#include <cstdlib>
#include <latch>
#include <minsalt/throttle.hpp>
#include <string_view>

namespace {

minsalt::Throttle throttle(2);
minsalt::Group group(throttle);
std::latch submitted(1);

void exit_successfully() { std::exit(EXIT_SUCCESS); }  // NOLINT(concurrency-mt-unsafe)

}  // namespace

int main(int argc, char** argv) {
  const std::string_view context = argc == 2 ? argv[1] : "";
  auto first = group.start([context] {
    submitted.wait();
    if (context == "blocking") exit_successfully();
    if (context == "nested") minsalt::fan_out(exit_successfully);
    if (context != "coroutine") return;
    throttle.submit([]() -> minsalt::Task<> { co_return exit_successfully(); }).get();
  });
  auto last = std::move(first).then([context](minsalt::Future<void>) {
    if (context == "callback") exit_successfully();
  });
  submitted.count_down();
  last.get();
  std::_Exit(EXIT_FAILURE);
}
