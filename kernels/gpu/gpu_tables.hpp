// The host's part of a GPU kernel: rows of ready words, so that a thread converts no digits.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

#include "gpu/gpu_plan.hpp"

namespace minsalt::detail {

/// A salt is `(high * low_row_count + low) * inner_count + inner`. A thread's message words are the
/// xor of its low row and its high row.
struct GpuTables {
  /// The inner rows, the tail rows, the low rows, and the condition's Bloom filter.
  std::shared_ptr<const DeviceWords> words;
  std::size_t tail_rows_offset = 0;
  std::size_t low_rows_offset = 0;
  std::size_t bloom_offset = 0;
  std::size_t low_digits = 0;
  std::uint64_t low_row_count = 1;
};

/// Computes the rows that every launch of the kernel reads.
GpuTables make_gpu_tables(const Layout& layout, const GpuPlan& plan);

/// Computes the high rows of one launch, for the high numbers `numbers`.
DeviceWords make_high_rows(const Layout& layout, const GpuPlan& plan, const GpuTables& tables,
                           Range numbers);

}  // namespace minsalt::detail
