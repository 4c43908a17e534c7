#include "kernels/compiler/random_program.hpp"

namespace minsalt::test {
namespace {

TEST_CASE("removing dead code keeps a program's meaning, and leaves no unused node") {
  check_meaning_is_kept(detail::remove_dead_code);
  for_random_programs([](const Program& program) {
    REQUIRE_FALSE(std::ranges::contains(remove_dead_code(program).use_counts(), 0U));
  });
}

}  // namespace
}  // namespace minsalt::test
