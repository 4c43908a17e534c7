// The lowering that every GPU generator shares.
#pragma once

#include <cstddef>
#include <memory>
#include <optional>

#include "compiler/program.hpp"
#include "gpu/split_words.hpp"
#include "layout/layout.hpp"
#include "minsalt/detail/gpu_kernel.hpp"
#include "prefilter/condition_program.hpp"

namespace minsalt::detail {

/// Rows that a whole warp reads are padded to this many words, for 128-bit loads.
inline constexpr std::size_t kRowAlignment = 4;

/// A kernel's programs. A thread takes one outer number and runs `outer` once. Then, for each group
/// of `chain_count` inner rows, it runs `head`, `middle` for each tail row, and `last`.
///
/// These four work on 32-bit words. A `vector` input is an output of the previous program, or for
/// `outer` a message word. An `outer` input is an output of `outer`, a `table` input is a word of
/// the current row, and a `job` input is an element of `constants`.
struct GpuPlan {
  Program outer;
  Program head;
  std::optional<Program> middle;
  /// The tail's last block, and the later stages. With no tail, `head` has those.
  std::optional<Program> last;
  /// If not null, it runs on each salt's final outputs, and its flags are one more prefilter word.
  /// Here its bias is a `vector` input after those outputs.
  std::shared_ptr<const ConditionProgram> condition;
  /// The values that depend on the message. Keeping them out of the source lets jobs share it.
  DeviceWords constants;

  /// Run on the host, at the hash's word size: from inner digits to an inner row, and from a block
  /// of the tail to a tail row.
  Program inner_row;
  Program tail_row;

  /// The format of message and state words, and that of the final outputs. They differ where a
  /// pipeline has a 64-bit hash but ends with a 32-bit one.
  WordFormat word_format = WordFormat::native;
  WordFormat output_format = WordFormat::native;

  std::size_t inner_digits = 0;
  std::uint64_t inner_count = 1;
  std::size_t tail_row_count = 0;
  /// Salts in one iteration of the inner loop. The final outputs are ordered by chain.
  std::size_t chain_count = 1;

  /// In 32-bit words, with padding.
  std::size_t inner_row_size = 0;
  std::size_t tail_row_size = 0;
  /// The 32-bit message words that hold outer digits.
  std::size_t outer_word_count = 0;
  /// The final 32-bit outputs for one salt.
  std::size_t digest_word_count = 0;

  /// The final outputs for one salt, and the flags if there are any.
  std::size_t get_prefilter_word_count() const { return digest_word_count + (condition ? 1 : 0); }
  /// `inner_count`, rounded up to a multiple of `chain_count`.
  std::size_t get_inner_row_count() const;
  /// Operations in the inner loop for one salt.
  std::size_t get_operation_count() const;
};

/// Tries each split into inner and outer digits that suits a GPU thread, and takes the cheapest.
GpuPlan make_gpu_plan(const ParsedJob& parsed, const Layout& layout,
                      const ConditionPlan& condition_plan, const KernelTarget& target);

}  // namespace minsalt::detail
