#include "portable/portable_kernel.hpp"

#include <algorithm>
#include <cstring>

#include "layout/digit_counter.hpp"
#include "layout/digit_table.hpp"
#include "portable/stage_input.hpp"

namespace minsalt::detail {
namespace {

// Enough inner numbers that the work for each outer one, and a last row's empty lanes, vanish.
constexpr std::uint64_t kEnoughInner = 250;
constexpr std::array<unsigned, 8> kDigestWordIndexes{0, 1, 2, 3, 4, 5, 6, 7};

std::span<const unsigned> get_digest_words(const HashShape& shape) {
  return std::span(kDigestWordIndexes).first(shape.digest_bytes / shape.word_bytes);
}

// `hasher` is the last stage's, since the shape describes the output.
Kernel::Shape choose_shape(const Layout& layout, const Target::Hasher& hasher) {
  std::size_t digits = 1;
  while (digits < layout.digits.size() && layout.combinations(digits) < kEnoughInner) ++digits;
  // A small radix can reach a longer table in small steps.
  while (digits < layout.digits.size() && layout.combinations(digits + 1) <= 1024) ++digits;
  return {layout.get_last_shape().word_bytes, hasher.lanes, hasher.chains, digits,
          layout.combinations(digits)};
}

// Each stage hashes a whole strip, and passes its digests to the next in columns.
class PortableKernel final : public Kernel {
 public:
  PortableKernel(std::shared_ptr<const Layout> layout, std::vector<unsigned> prefilter_words,
                 const Target& target)
      : layout_(std::move(layout)),
        prefilter_words_(std::move(prefilter_words)),
        target_(target),
        shape_(choose_shape(*layout_, target.hasher(layout_->get_last_shape().hash))),
        table_(make_digit_table(*layout_, shape_.inner_digits, layout_->shape.word_bytes,
                                pad_column(shape_.table_rows() * shape_.lanes), 1)),
        inner_words_(layout_->words_of(0, shape_.inner_digits)),
        skipped_words_(inner_words_[0] < layout_->shape.block_words ? 0
                                                                    : layout_->shape.block_words) {
    for (std::size_t& word : inner_words_) word -= skipped_words_;
    for (const StageLayout& stage : layout_->stages)
      stage_words_.push_back(get_variable_words(stage));
  }

  const Shape& shape() const override { return shape_; }
  std::unique_ptr<Cursor> cursor() const override {
    return std::make_unique<PortableCursor>(*this);
  }

 private:
  class PortableCursor final : public Cursor {
   public:
    explicit PortableCursor(const PortableKernel& kernel)
        : kernel_(kernel),
          digit_counter_(*kernel.layout_, kernel.shape_.inner_digits),
          stride_(pad_column(kernel.shape_.strip_rows() * kernel.shape_.lanes)) {
      if (kernel.stage_words_.empty()) return;
      digests_ = allocate_columns(kDigestWordIndexes.size());
      words_ = allocate_columns(
          std::ranges::max_element(kernel.stage_words_, {}, std::ranges::size)->size());
    }

    void hash(std::uint64_t outer, std::size_t first_row, std::size_t rows,
              const Rows& out) override {
      const Layout& layout = *kernel_.layout_;
      const std::size_t lanes = kernel_.shape_.lanes;
      const std::span<const std::uint64_t> head = digit_counter_.show(outer);
      Midstate state = layout.midstate;
      if (kernel_.skipped_words_ != 0) layout.shape.compress(state.words, head);
      Strip strip{.state = state.words,
                  .head = head.first(layout.head_blocks * layout.shape.block_words)
                              .subspan(kernel_.skipped_words_),
                  .tail = layout.tail,
                  .variable_words = kernel_.inner_words_,
                  .in = kernel_.table_.at(first_row * lanes, 0),
                  .in_stride = kernel_.table_.format().lanes,
                  .message_count = rows * lanes};

      const HashShape* shape = &layout.shape;
      for (std::size_t i = 0; i < layout.stages.size(); ++i) {
        hash_to_columns(*shape, strip);
        const StageLayout& stage = layout.stages[i];
        move_digest_bits(stage, shape->word_bytes, digests_.row(0), words_.row(0), stride_,
                         strip.message_count);
        shape = &stage.shape;
        strip.state = stage.midstate.words;
        strip.head = std::span(stage.head).first(stage.head_blocks * shape->block_words);
        strip.tail = stage.tail;
        strip.variable_words = kernel_.stage_words_[i];
        strip.in = words_.row(0);
        strip.in_stride = stride_;
      }

      strip.output_words = kernel_.prefilter_words_;
      strip.out = out.row(0);
      strip.out_word_stride = lanes;
      strip.out_vector_stride = lanes * strip.output_words.size();
      kernel_.target_.hashers[shape->index].hash(strip);
    }

   private:
    // Zeroed, since a stage's last group may read past what the previous stage wrote.
    Rows allocate_columns(std::size_t count) const {
      Rows columns({sizeof(std::uint64_t), stride_, count}, 1);
      std::memset(columns.row(0), 0, columns.format().row_bytes());
      return columns;
    }

    void hash_to_columns(const HashShape& shape, Strip strip) const {
      const Target::Hasher& hasher = kernel_.target_.hashers[shape.index];
      strip.output_words = get_digest_words(shape);
      strip.out = digests_.row(0);
      strip.out_word_stride = stride_;
      strip.out_vector_stride = hasher.lanes;
      hasher.hash(strip);
    }

    const PortableKernel& kernel_;
    DigitCounter digit_counter_;
    std::size_t stride_;
    Rows digests_;
    Rows words_;
  };

  // The length of a column for `count` messages. It keeps vectors of any size aligned.
  static std::size_t pad_column(std::size_t count) {
    return divide_up(count + kMaxGroupSize, kMoveGroupSize) * kMoveGroupSize;
  }

  std::shared_ptr<const Layout> layout_;
  std::vector<unsigned> prefilter_words_;
  const Target& target_;
  Shape shape_;
  // A single row, so that each slot is one column.
  Rows table_;
  std::vector<std::size_t> inner_words_;
  // A first block that holds only outer digits is the same in every lane, so it is hashed once.
  std::size_t skipped_words_;
  std::vector<std::vector<std::size_t>> stage_words_;
};

}  // namespace

std::shared_ptr<const Kernel> make_portable_kernel(std::shared_ptr<const Layout> layout,
                                                   std::vector<unsigned> prefilter_words,
                                                   const Target& target) {
  return std::make_shared<PortableKernel>(std::move(layout), std::move(prefilter_words), target);
}

}  // namespace minsalt::detail
