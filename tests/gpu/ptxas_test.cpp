// Assembles generated PTX with $MINSALT_PTXAS, which needs no GPU. The CUDA driver contains the
// same compiler, so a crash here would be a crash of the user's process.
#include <doctest/doctest.h>

#include <format>

#include "kernels/random_condition.hpp"
#include "minsalt/detail/gpu_kernel.hpp"
#include "posix/run_child.hpp"

namespace minsalt::test {
namespace {

void check_ptx_assembles(const Job& job, unsigned compute_capability) {
  const char* ptxas = std::getenv("MINSALT_PTXAS");  // NOLINT(concurrency-mt-unsafe)
  REQUIRE(ptxas);
  const detail::GpuKernel kernel(ValidJob(job), job.from,
                                 {detail::KernelLanguage::ptx, compute_capability});
  const detail::ChildResult result = detail::run_child(
      {ptxas, std::format("--gpu-name=sm_{}", compute_capability), "--output-file=/dev/null", "-"},
      kernel.get_source());
  CHECK(result.succeeded);
  CHECK(result.errors == "");
}

TEST_SUITE("ptxas" * doctest::skip()) {
  TEST_CASE("ptxas assembles each hash's kernel, with and without a tail") {
    for (const Hash hash : kHashes) {
      CAPTURE(name(hash));
      Job job{.message = "{salt}", .hash = hash, .zero_bits = 40, .from = 1ULL << 40};
      check_ptx_assembles(job, 90);
      job.message.append(300, 't');
      check_ptx_assembles(job, 75);
    }
  }

  TEST_CASE("ptxas assembles a pipeline of both word sizes") {
    check_ptx_assembles({.message = "{salt}",
                         .stages = {{Hash::blake2b, "00{digest:20}"}, {Hash::md5}},
                         .zero_bits = 40,
                         .from = 1ULL << 40},
                        90);
  }

  TEST_CASE("ptxas assembles the kernels of seeded random conditions") {
    for (std::uint64_t seed = 0; seed < rounds(6); ++seed) {
      CAPTURE(seed);
      RandomGenerator random(seed);
      check_ptx_assembles(make_random_condition_job(random, 200), seed % 2 == 0 ? 90 : 120);
    }
  }

  TEST_CASE("ptxas assembles the kernels of seeded random jobs") {
    for (std::uint64_t seed = 0; seed < rounds(8); ++seed) {
      CAPTURE(seed);
      RandomGenerator random(seed);
      check_ptx_assembles(random_job(random, 1000), std::array{80U, 89U, 90U, 120U}[seed % 4]);
    }
  }
}

}  // namespace
}  // namespace minsalt::test
