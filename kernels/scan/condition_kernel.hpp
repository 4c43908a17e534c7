#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>

#include "compiler/emitter.hpp"
#include "layout/rows.hpp"
#include "prefilter/condition_program.hpp"

namespace minsalt::detail {

/// Runs a ConditionProgram on the digest words that a CPU kernel has written. Threads share it.
class ConditionKernel {
 public:
  /// Interprets `condition` on rows of the format `words`.
  ConditionKernel(std::shared_ptr<const ConditionProgram> condition, Rows::Format words);
  /// Compiles it. Throws as `emitter` does, or std::runtime_error if the code disagrees with the
  /// interpreter. `matching_words` should set the flags, which random words seldom do.
  ConditionKernel(std::shared_ptr<const ConditionProgram> condition, Rows::Format words,
                  const Emitter& emitter, std::span<const std::uint64_t> matching_words);

  std::uint32_t get_required_flags() const { return condition_->required_flags; }

  /// One thread's memory for compute_flags().
  Rows make_scratch() const;

  /// Writes the flags of the first `row_count` rows of `words` to the one slot of `flags`.
  void compute_flags(const Rows& words, std::size_t row_count, unsigned zero_byte_threshold,
                     const Rows& scratch, const Rows& flags) const;

 private:
  void run_self_test(const Routine& reference, std::span<const std::uint64_t> matching_words) const;

  std::shared_ptr<const ConditionProgram> condition_;
  Rows::Format words_;
  std::unique_ptr<const Routine> routine_;
};

}  // namespace minsalt::detail
