#include "compiler/self_test.hpp"

#include <algorithm>

namespace minsalt::detail {

bool passes_self_test(const Kernel& kernel, const ParsedJob& parsed, const Layout& layout,
                      std::span<const unsigned> prefilter_words) {
  const Kernel::Shape& shape = kernel.shape();
  const auto cursor = kernel.cursor();
  const Rows out({shape.word_bytes, shape.lanes, prefilter_words.size()}, 2 * shape.chains);
  // The job's own range may be too short to fill the lanes, but any salt of this length will do.
  const Range salts = parsed.encoder.same_length(layout.salts.from);

  // Hashes the rows of the salts `part`, which share an outer number, and compares those salts.
  const auto agrees = [&](Range part) {
    const std::uint64_t inner = part.from % shape.inner_count;
    const std::size_t begin = inner % shape.lanes;
    const std::size_t end = begin + (part.to - part.from) + 1;
    cursor->hash(part.from / shape.inner_count, inner / shape.lanes, shape.rows_for(end), out);
    for (std::size_t lane = begin; lane < end; ++lane) {
      const Digest digest = parsed.whole_digest(part.from + (lane - begin));
      for (std::size_t slot = 0; slot < prefilter_words.size(); ++slot) {
        if (out.get(lane, slot) !=
            load_word(digest.bytes(), prefilter_words[slot], layout.get_last_shape()))
          return false;
      }
    }
    return true;
  };

  const std::uint64_t middle = salts.from + (salts.to - salts.from) / 7 * 3;
  const std::uint64_t start = middle - middle % shape.inner_count;
  const Range first_outer{std::max(start, salts.from), start + shape.inner_count - 1};
  if (!agrees(first_outer.first(shape.lanes * shape.chains + 1))) return false;
  std::uint64_t salt = first_outer.to;
  for (std::size_t lane = 0; lane <= shape.lanes && salt <= salts.to;
       ++lane, salt += shape.inner_count) {
    if (!agrees({salt, salt})) return false;
  }
  return true;
}

}  // namespace minsalt::detail
