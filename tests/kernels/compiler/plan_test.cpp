#include "compiler/plan.hpp"

#include "kernels/compiler/random_program.hpp"
#include "layout/prefilter.hpp"

namespace minsalt::test {
namespace {

detail::Plan plan_for(const Job& job) {
  const ValidJob valid(job);
  const detail::ParsedJob& parsed = valid.parsed();
  return make_plan({parsed, hash_leading_blocks(parsed), 123'456'789},
                   choose_prefilter_words(parsed), kWideMachine);
}

TEST_CASE("a condition on an early word drops the rounds after it") {
  const auto operations = [](const Job& job) { return plan_for(job).operations(); };
  CHECK(operations({.message = "{salt}", .hash = Hash::md5, .prefix = "00000"}) < 305);
  CHECK(operations({.message = "{salt}", .suffix = "00000"}) + 100 <
        operations({.message = "{salt}", .prefix = "00000"}));
}

TEST_CASE("a longer message has no more code") {
  const auto code = [](std::size_t blocks) {
    const detail::Plan plan =
        plan_for({.message = "{salt}" + std::string(64 * blocks, 'x'), .zero_bits = 20});
    CHECK(plan.middle_blocks == blocks - 1);
    return plan.head.body.operations() + plan.middle->body.operations() +
           plan.last->body.operations();
  };
  CHECK(code(2) == code(900));
}

}  // namespace
}  // namespace minsalt::test
