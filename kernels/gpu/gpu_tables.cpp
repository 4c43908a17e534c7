#include "gpu/gpu_tables.hpp"

#include "compiler/interpreter.hpp"
#include "gpu/split_words.hpp"
#include "layout/digit_counter.hpp"
#include "layout/digit_table.hpp"

namespace minsalt::detail {
namespace {

// More low rows take longer to compute once. Fewer need more high rows in every launch.
constexpr std::uint64_t kMaxLowRowCount = 1 << 17;

// Appends the outputs of `program` on the inputs `get_input(slot)`, padded to `row_size` words.
void append_row(DeviceWords& words, const Program& program, WordFormat format, std::size_t row_size,
                const auto& get_input) {
  const std::size_t end = words.size() + row_size;
  for (const std::uint64_t value :
       interpret(program, [&](ValueStage, std::size_t slot) { return get_input(slot); })) {
    append_split_word(words, value, format);
  }
  words.resize(end);
}

// Appends a row for each of `numbers`: the words that hold outer digits, with the number written
// from `first_digit` up, xor `base`.
void append_digit_rows(DeviceWords& words, const Layout& layout, const GpuPlan& plan,
                       std::size_t first_digit, Range numbers, const HeadWords& base) {
  const std::vector<std::size_t> indexes = layout.words_of(plan.inner_digits, layout.digits.size());
  DigitCounter counter(layout, first_digit);
  for (std::uint64_t offset = 0; offset <= numbers.to - numbers.from; ++offset) {
    const HeadWords& head = counter.show(numbers.from + offset);
    for (const std::size_t index : indexes)
      append_split_word(words, head[index] ^ base[index], plan.word_format);
  }
}

}  // namespace

GpuTables make_gpu_tables(const Layout& layout, const GpuPlan& plan) {
  GpuTables tables;
  DeviceWords words;
  const std::size_t inner_row_count = plan.get_inner_row_count();
  const Rows digits =
      make_digit_table(layout, plan.inner_digits, layout.shape.word_bytes, 1, inner_row_count);
  for (std::size_t row = 0; row < inner_row_count; ++row) {
    append_row(words, plan.inner_row, plan.word_format, plan.inner_row_size,
               [&](std::size_t slot) { return digits.get(row, slot); });
  }

  tables.tail_rows_offset = words.size();
  for (std::size_t block = 0; block < plan.tail_row_count; ++block) {
    append_row(words, plan.tail_row, plan.word_format, plan.tail_row_size, [&](std::size_t slot) {
      return load_word(layout.tail, block * layout.shape.block_words + slot, layout.shape);
    });
  }

  tables.low_rows_offset = words.size();
  while (plan.inner_digits + tables.low_digits < layout.digits.size() &&
         layout.combinations(tables.low_digits + 1) <= kMaxLowRowCount) {
    ++tables.low_digits;
  }
  tables.low_row_count = layout.combinations(tables.low_digits);
  // Xor with high row 0 leaves only the low digits.
  DigitCounter high_counter(layout, plan.inner_digits + tables.low_digits);
  append_digit_rows(words, layout, plan, plan.inner_digits, {0, tables.low_row_count - 1},
                    high_counter.show(0));
  tables.bloom_offset = words.size();
  if (plan.condition) words.append_range(plan.condition->bloom_words);
  tables.words = std::make_shared<const DeviceWords>(std::move(words));
  return tables;
}

DeviceWords make_high_rows(const Layout& layout, const GpuPlan& plan, const GpuTables& tables,
                           Range numbers) {
  DeviceWords words;
  append_digit_rows(words, layout, plan, plan.inner_digits + tables.low_digits, numbers, {});
  return words;
}

}  // namespace minsalt::detail
