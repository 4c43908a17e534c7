#include "compiler/trace.hpp"

#include "compiler/pipeline.hpp"
#include "kernels/compiler/random_program.hpp"
#include "x86/emitters.hpp"

namespace minsalt::test {
namespace {

TEST_CASE("a traced head, interpreted, gives the reference's digest") {
  for (const Hash hash : {Hash::md5, Hash::sha1, Hash::sha256, Hash::keccak256, Hash::sha512,
                          Hash::sha3_256, Hash::blake2b}) {
    const ValidJob job({.message = "ab{salt}", .hash = hash});
    const detail::Layout layout(job.parsed(), hash_leading_blocks(job.parsed()), 10);
    // The message's first word is "ab47": the table has the 7, and the outer word the rest.
    const Program program = trace_head(layout, 1, std::array{0U, 3U});
    const auto words = interpret(program, [&](ValueStage stage, std::size_t) {
      if (stage == ValueStage::table) return std::uint64_t{'7'} << layout.digits[0].shift;
      return layout.head[0] | std::uint64_t{'4'} << layout.digits[1].shift;
    });
    const Digest digest = job.hash(47).digest;
    CHECK(words == std::vector{load_word(digest.bytes(), 0, layout.shape),
                               load_word(digest.bytes(), 3, layout.shape)});
  }
}

// It needs no AVX-512 processor, so it guards that back end's programs on any machine.
TEST_CASE("each hash after each word size, optimized for AVX-512, gives the reference's digest") {
  for (const Hash first : {Hash::sha1, Hash::keccak256}) {
    for (const Hash second : kHashes) {
      INFO(name(first), " then ", name(second));
      const ValidJob job(
          {.message = "ab{salt}", .hash = first, .stages = {{second, "d694{digest:19}01"}}});
      const detail::Layout layout(job.parsed(), hash_leading_blocks(job.parsed()), 10);
      const detail::StagedProgram staged =
          optimize(trace_head(layout, 1, std::array{0U, 3U}), kWideMachine);
      const auto table = interpret(staged.table, [&](ValueStage, std::size_t) {
        return std::uint64_t{'7'} << layout.digits[0].shift;
      });
      const auto outer = interpret(staged.outer, [&](ValueStage, std::size_t) {
        return layout.head[0] | std::uint64_t{'4'} << layout.digits[1].shift;
      });
      const auto words = interpret(staged.body, [&](ValueStage stage, std::size_t slot) {
        return (stage == ValueStage::table ? table : outer).at(slot);
      });
      const Digest digest = job.hash(47).digest;
      CHECK(words == std::vector{load_word(digest.bytes(), 0, layout.get_last_shape()),
                                 load_word(digest.bytes(), 3, layout.get_last_shape())});
#ifdef __x86_64__
      const detail::Emitter& emitter = detail::kAvx512Emitter;
      CHECK_NOTHROW(
          emitter.emit(arrange(staged.body, emitter.machine, 1, {.table = table.size()})));
#endif
    }
  }
}

}  // namespace
}  // namespace minsalt::test
