#include "compiler/self_test.hpp"

#include "kernels/compiler/random_program.hpp"
#include "portable/portable_kernel.hpp"
#include "scan/backend.hpp"

namespace minsalt::test {
namespace {

// A right kernel with one wrong bit in one lane of every strip.
class FlawedKernel final : public detail::Kernel {
 public:
  FlawedKernel(const Kernel& right, std::size_t lane) : right_(right), lane_(lane) {}
  const Shape& shape() const override { return right_.shape(); }
  std::unique_ptr<Cursor> cursor() const override {
    return std::make_unique<FlawedCursor>(right_.cursor(), lane_);
  }

 private:
  struct FlawedCursor final : Cursor {
    FlawedCursor(std::unique_ptr<Cursor> cursor, std::size_t wrong_lane)
        : right(std::move(cursor)), lane(wrong_lane) {}
    void hash(std::uint64_t outer, std::size_t first_row, std::size_t rows,
              const detail::Rows& out) override {
      right->hash(outer, first_row, rows, out);
      out.set(lane, 1, out.get(lane, 1) ^ 0x100);
    }
    std::unique_ptr<Cursor> right;
    std::size_t lane;
  };

  const Kernel& right_;
  std::size_t lane_;
};

TEST_CASE("the self-test catches one wrong bit in any lane of any chain") {
  const ValidJob job(
      {.message = "proof{salt}", .hash = Hash::md5, .from = 5'000'000, .to = 5'000'000});
  const detail::ParsedJob& parsed = job.parsed();
  const auto layout =
      std::make_shared<detail::Layout>(parsed, hash_leading_blocks(parsed), 5'000'000);
  const std::vector<unsigned> words{2, 0};
  const auto kernel = make_portable_kernel(layout, words, *detail::processor_backends()[0].target);
  CHECK(passes_self_test(*kernel, parsed, *layout, words));
  for (std::size_t lane = 0; lane <= kernel->shape().lanes * kernel->shape().chains; ++lane) {
    CHECK_FALSE(passes_self_test(FlawedKernel(*kernel, lane), parsed, *layout, words));
  }
}

}  // namespace
}  // namespace minsalt::test
