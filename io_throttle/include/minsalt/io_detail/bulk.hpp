// How the items of a range become tasks.
#pragma once

#include <atomic>
#include <cstddef>
#include <functional>
#include <minsalt/group.hpp>
#include <optional>
#include <ranges>

namespace [[gnu::visibility("default")]] minsalt {
namespace io_detail {

/// Tells the scheduler that the running job works through items, and has done none yet.
void begin_slice() noexcept;
/// Counts an item as done. Whether the job may take another without queueing again.
bool extend_slice() noexcept;

/// Items that stay where they are while the range lives. Any other is copied into its task.
template <class R>
concept StableItems =
    std::ranges::forward_range<R> && std::is_lvalue_reference_v<std::ranges::range_reference_t<R>>;

/// The argument that the function of for_each() or map() receives.
template <class R>
using ItemReference = std::conditional_t<StableItems<R>, std::ranges::range_reference_t<R>,
                                         std::ranges::range_value_t<R>&>;

/// A constant, so that the compiler does not explain a failure through all of std::invoke.
template <class F, class Item>
inline constexpr bool kIsCallableWith = std::is_invocable_v<F&, Item>;

/// The work of calling `function` on the item at `position`.
template <class R, class F>
auto bind_item(F& function, const std::ranges::iterator_t<R>& position) {
  if constexpr (StableItems<R>) {
    return [&function, &item = *position] { return std::invoke(function, item); };
  } else {
    return [&function, item = std::ranges::range_value_t<R>(*position)]() mutable {
      return std::invoke(function, item);
    };
  }
}

template <class R, class F>
using BoundItem =
    decltype(bind_item<R>(std::declval<F&>(), std::declval<std::ranges::iterator_t<R>&>()));

/// Runs one task per item, and waits for them.
template <class R, class F>
void run_each(Group& group, R& items, F& function) {
  const std::stop_token stop = group.stop_token();
  for (auto position = std::ranges::begin(items); position != std::ranges::end(items); ++position) {
    // Starting one more after a cancellation is how wait() learns that work was left out.
    const bool last = stop.stop_requested();
    group.start(bind_item<R>(function, position));
    if (last) break;
  }
  group.wait();
}

/// The same for items that tasks can pick by number from `next`. A task takes items for as long
/// as they are so quick that queueing would cost more than they do.
template <class R, class F>
void run_slices(Group& group, std::atomic<std::size_t>& next, R& items, F& function) {
  const auto count = static_cast<std::size_t>(std::ranges::size(items));
  const auto slice = [&next, &function, count, first = std::ranges::begin(items),
                      current = std::optional<std::size_t>()] mutable {
    begin_slice();
    do {
      // An item that asked for a retry is still the current one.
      if (!current) current = next.fetch_add(1, std::memory_order_relaxed);
      if (*current >= count) return;
      auto&& item = first[static_cast<std::ranges::range_difference_t<R>>(*current)];
      std::invoke(function, item);
      current.reset();
    } while (extend_slice());
  };
  const std::stop_token stop = group.stop_token();
  for (std::size_t started = 0; started < count && next < count; ++started) {
    const bool last = stop.stop_requested();
    group.start(slice);
    if (last) break;
  }
  group.wait();
}

}  // namespace io_detail
}  // namespace minsalt
