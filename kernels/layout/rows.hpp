#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>

namespace minsalt::detail {

/// Kernels read and write rows of vectors: a row has one vector for each of its slots, and each
/// lane of the vectors belongs to one salt. A Rows owns such memory, aligned and not initialized.
class Rows {
 public:
  struct Format {
    std::size_t word_bytes = 0;
    std::size_t lanes = 0;
    std::size_t slots = 0;

    std::size_t vector_bytes() const { return word_bytes * lanes; }
    std::size_t row_bytes() const { return vector_bytes() * slots; }
  };

  Rows() = default;
  Rows(Format format, std::size_t count) : format_(format) {
    std::size_t space = count * format.row_bytes() + kAlignment;
    memory_ = std::make_unique_for_overwrite<std::byte[]>(space);  // NOLINT(*-avoid-c-arrays)
    void* start = memory_.get();
    first_ = static_cast<std::byte*>(std::align(kAlignment, 0, start, space));
  }

  const Format& format() const { return format_; }
  std::byte* row(std::size_t index) const { return first_ + index * format_.row_bytes(); }

  /// Lanes are counted through the rows: lane 0 of row 1 follows the last lane of row 0.
  std::byte* at(std::size_t lane, std::size_t slot) const {
    return row(lane / format_.lanes) + slot * format_.vector_bytes() +
           lane % format_.lanes * format_.word_bytes;
  }

  std::uint64_t get(std::size_t lane, std::size_t slot) const {
    return format_.word_bytes == 4 ? read<std::uint32_t>(at(lane, slot))
                                   : read<std::uint64_t>(at(lane, slot));
  }

  void set(std::size_t lane, std::size_t slot, std::uint64_t word) const {
    const auto narrow = static_cast<std::uint32_t>(word);
    if (format_.word_bytes == 4) {
      std::memcpy(at(lane, slot), &narrow, sizeof narrow);
    } else {
      std::memcpy(at(lane, slot), &word, sizeof word);
    }
  }

 private:
  static constexpr std::size_t kAlignment = 64;

  template <class Word>
  static Word read(const std::byte* place) {
    Word word = 0;
    std::memcpy(&word, place, sizeof word);
    return word;
  }

  Format format_;
  std::unique_ptr<std::byte[]> memory_;  // NOLINT(*-avoid-c-arrays)
  std::byte* first_ = nullptr;
};

inline std::size_t divide_up(std::size_t count, std::size_t unit) {
  return (count + unit - 1) / unit;
}

}  // namespace minsalt::detail
