// Tests of kernels/gpu that need no device.
#include "minsalt/detail/gpu_kernel.hpp"

#include <doctest/doctest.h>

#include "gpu/split_words.hpp"
#include "kernels/compiler/random_program.hpp"

namespace minsalt::test {
namespace {

using detail::GpuKernel;
using detail::KernelLanguage;

TEST_CASE("split_words computes the same words in either format") {
  using detail::WordFormat;
  for (const WordFormat format : {WordFormat::interleaved, WordFormat::halves}) {
    for_random_programs([&](Program program) {
      if (program.bits == 32) return;
      for (detail::Node& node : program.nodes) {
        if (node.op == Op::add && format == WordFormat::interleaved) node.op = Op::bit_xor;
        if (node.op == Op::shr && node.imm % 3 == 0) node.op = Op::shl;
      }
      detail::DeviceWords expected;
      for (const std::uint64_t word : outputs_of(program))
        detail::append_split_word(expected, word, format);
      const auto read_input = [&](ValueStage stage, std::size_t slot) {
        detail::DeviceWords parts;
        detail::append_split_word(parts, input_word(64, stage, slot / 2), format);
        return parts[slot % 2];
      };
      const Program split = split_words(program, format);
      REQUIRE(split.bits == 32);
      REQUIRE(std::ranges::equal(expected, interpret(split, read_input)));
    });
  }
}

TEST_CASE("later stages may have 12 blocks on a GPU, but not 13") {
  const auto make_kernel = [](std::size_t zero_count) {
    const Job job{.message = "{salt}",
                  .hash = Hash::md5,
                  .stages = {{Hash::md5, "{digest}" + std::string(2 * 496, '0')},
                             {Hash::md5, "{digest}" + std::string(2 * zero_count, '0')}},
                  .zero_bits = 8};
    const GpuKernel kernel(ValidJob(job), 0, {KernelLanguage::opencl_c});
  };
  CHECK_NOTHROW(make_kernel(167));
  CHECK_THROWS_WITH_AS(make_kernel(168), doctest::Contains("13 blocks"), std::runtime_error);
}

TEST_CASE("fuse_shared_logic keeps a program's outputs") {
  check_meaning_is_kept(detail::fuse_shared_logic);
}

TEST_CASE("a kernel's source does not depend on the bytes of the message or the alphabet") {
  for (const Hash hash : kHashes) {
    for (const KernelLanguage language : {KernelLanguage::opencl_c, KernelLanguage::ptx}) {
      CAPTURE(name(hash));
      const auto generate_source = [&](std::uint64_t seed, const char* alphabet) {
        RandomGenerator random(seed);
        const Job job{.message = make_template(random.bytes(150), random.bytes(200)),
                      .hash = hash,
                      .alphabet = alphabet,
                      .prefix = to_hex(random.bytes(4))};
        return GpuKernel(ValidJob(job), 1 << 30, {language, 90}).get_source();
      };
      CHECK((generate_source(1, "0123456789") == generate_source(2, "\"*/;{}\n#\\%")));
    }
  }
}

}  // namespace
}  // namespace minsalt::test
