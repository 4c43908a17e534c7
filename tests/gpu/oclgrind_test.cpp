// Launches that are small enough for Oclgrind's interpreter. CTest runs this suite under it.
#include <doctest/doctest.h>

#include "gpu/device_registry.hpp"
#include "gpu/small_job.hpp"
#include "hashes/hash_shape.hpp"
#include "job/stages.hpp"
#include "kernels/oracle.hpp"
#include "kernels/random_job.hpp"

namespace minsalt::test {
namespace {

TEST_CASE("each hash's kernel runs without a memory error, a race or an uninitialized value" *
          doctest::test_suite("oclgrind") * doctest::skip()) {
  const auto device = detail::open_device("opencl:0");
  const auto launcher = device->create_launcher();
  for (const Hash hash : kHashes) {
    for (const std::size_t tail_block_count : {0U, 2U}) {
      CAPTURE(name(hash));
      CAPTURE(tail_block_count);
      Job job = make_small_job();
      job.hash = hash;
      job.message.append(
          tail_block_count * detail::shape_of(detail::get_first_hash(hash)).message_bytes(), 't');
      job.zero_bits = 0;
      // A thread's inner loop has only one digit in this radix, and the range spans two high rows.
      for (char digit = '0'; digit < '0' + 66; ++digit) job.alphabet += digit;
      job.from = 66 * 66 * 66 - 5;
      job.to = job.from + 10;
      job.width = 7;
      const ValidJob valid(job);
      const detail::GpuKernel kernel(valid, job.from, device->get_target());
      const detail::PlannedLaunch launch = kernel.plan_launch(valid.range(), {}, 1);
      launcher->start(device->compile(kernel.get_source()), launch.input);
      CHECK(kernel.verify_output(launch, launcher->wait().words) == oracle(valid));
    }
  }
}

}  // namespace
}  // namespace minsalt::test
