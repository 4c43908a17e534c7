#include "compiler/compiled_kernel.hpp"

#include <algorithm>
#include <mutex>
#include <utility>

#include "compiler/step.hpp"
#include "layout/digit_counter.hpp"
#include "layout/digit_table.hpp"

namespace minsalt::detail {
namespace {

// A program for blocks of the tail, and what it needs of them: lane n serves its n-th block.
struct TailStep {
  Step body;
  Rows blocks;
};

class CompiledKernel final : public Kernel {
 public:
  CompiledKernel(std::shared_ptr<const Layout> layout, const Plan& plan, const Emitter& emitter)
      : layout_(std::move(layout)),
        shape_(plan.shape),
        outer_words_(layout_->words_of(shape_.inner_digits, layout_->digits.size())),
        outer_(plan.head.outer, outer_words_.size(), emitter),
        middle_blocks_(plan.middle_blocks) {
    const Rows digits = make_digit_table(*layout_, shape_.inner_digits, shape_.word_bytes,
                                         shape_.lanes, shape_.table_rows());
    table_ = Mapping(plan.head.table, digits.format().slots, emitter)(digits, shape_.table_rows());
    head_ = Step(plan.head.body, {.table = table_.format().slots}, shape_.chains, emitter);
    if (plan.middle) middle_ = tail_step(*plan.middle, 0, middle_blocks_, emitter);
    if (plan.last)
      last_ =
          tail_step(*plan.last, middle_blocks_, layout_->tail_blocks() - middle_blocks_, emitter);
  }

  const Shape& shape() const override { return shape_; }
  std::unique_ptr<Cursor> cursor() const override {
    return std::make_unique<CompiledCursor>(*this);
  }

 private:
  class CompiledCursor final : public Cursor {
   public:
    explicit CompiledCursor(const CompiledKernel& kernel)
        : kernel_(kernel),
          digit_counter_(*kernel.layout_, kernel.shape_.inner_digits),
          outer_words_(kernel.format(kernel.outer_words_.size()), 1),
          buffer_(kernel.borrow_buffer()) {}
    CompiledCursor(const CompiledCursor&) = delete;
    CompiledCursor& operator=(const CompiledCursor&) = delete;
    ~CompiledCursor() override { kernel_.give_back(std::move(buffer_)); }

    void hash(std::uint64_t outer, std::size_t first_row, std::size_t rows,
              const Rows& out) override {
      const std::size_t times = rows / kernel_.shape_.chains;
      const std::optional<TailStep>& last = kernel_.last_;
      kernel_.head_.run(kernel_.table_.row(first_row), values_for(outer), buffer_,
                        last ? nullptr : out.row(0), times);
      for (std::size_t block = 0; block < kernel_.middle_blocks_; ++block) {
        kernel_.middle_->body.run(nullptr, kernel_.middle_->blocks.at(block, 0), buffer_, nullptr,
                                  times);
      }
      if (last) last->body.run(nullptr, last->blocks.row(0), buffer_, out.row(0), times);
    }

   private:
    // The outer program runs on as many outer numbers as there are lanes at once.
    const std::byte* values_for(std::uint64_t outer) {
      const std::size_t lanes = kernel_.shape_.lanes;
      if (!first_outer_ || outer - *first_outer_ >= lanes) {
        for (std::size_t lane = 0; lane < lanes; ++lane) {
          const HeadWords& head = digit_counter_.show(outer + lane);
          for (std::size_t slot = 0; slot < kernel_.outer_words_.size(); ++slot) {
            outer_words_.set(lane, slot, head[kernel_.outer_words_[slot]]);
          }
        }
        outer_values_ = kernel_.outer_(outer_words_, 1);
        first_outer_ = outer;
      }
      return outer_values_.at(outer - *first_outer_, 0);
    }

    const CompiledKernel& kernel_;
    DigitCounter digit_counter_;
    std::optional<std::uint64_t> first_outer_;
    Rows outer_words_;
    Rows outer_values_;
    DoubleBuffer buffer_;
  };

  Rows::Format format(std::size_t slots) const { return {shape_.word_bytes, shape_.lanes, slots}; }

  TailStep tail_step(const StagedProgram& program, std::size_t first_block, std::size_t blocks,
                     const Emitter& emitter) const {
    const HashShape& hash = layout_->shape;
    const std::size_t rows = divide_up(blocks, shape_.lanes);
    const Rows words(format(hash.block_words), rows);
    for (std::size_t lane = 0; lane < rows * shape_.lanes; ++lane) {
      const std::size_t first_word = (first_block + std::min(lane, blocks - 1)) * hash.block_words;
      for (std::size_t slot = 0; slot < hash.block_words; ++slot) {
        words.set(lane, slot, load_word(layout_->tail, first_word + slot, hash));
      }
    }
    return {Step(program.body, {.vector = hash.state_words}, shape_.chains, emitter),
            Mapping(program.outer, hash.block_words, emitter)(words, rows)};
  }

  // A buffer is large enough that a fresh one for each cursor would cost page faults.
  DoubleBuffer borrow_buffer() const {
    const std::scoped_lock lock(mutex_);
    if (spare_buffers_.empty()) {
      const Rows::Format widest =
          format(std::max({head_.widest_output(), middle_ ? middle_->body.widest_output() : 0,
                           last_ ? last_->body.widest_output() : 0}));
      // Room for every buffer, so that giving one back cannot throw.
      spare_buffers_.reserve(++buffers_);
      return {Rows(widest, shape_.strip_rows()), Rows(widest, shape_.strip_rows())};
    }
    DoubleBuffer buffer = std::move(spare_buffers_.back());
    spare_buffers_.pop_back();
    return buffer;
  }

  void give_back(DoubleBuffer buffer) const {
    const std::scoped_lock lock(mutex_);
    spare_buffers_.push_back(std::move(buffer));
  }

  std::shared_ptr<const Layout> layout_;
  Shape shape_;
  std::vector<std::size_t> outer_words_;
  Mapping outer_;
  Rows table_;
  Step head_;
  std::size_t middle_blocks_;
  std::optional<TailStep> middle_;
  std::optional<TailStep> last_;

  mutable std::mutex mutex_;
  mutable std::size_t buffers_ = 0;
  mutable std::vector<DoubleBuffer> spare_buffers_;
};

}  // namespace

std::shared_ptr<const Kernel> make_compiled_kernel(std::shared_ptr<const Layout> layout,
                                                   const Plan& plan, const Emitter& emitter) {
  return std::make_shared<CompiledKernel>(std::move(layout), plan, emitter);
}

}  // namespace minsalt::detail
