// Seeded random wait graphs over several throttles, groups and keys. A task waits only for its
// descendants and for earlier root tasks, so every deadlock would be the library's.
#include <array>
#include <deque>
#include <random>
#include <vector>

#include "io_throttle/probes.hpp"

using namespace minsalt;
using namespace probes;

namespace {

class RandomWaitGraph {
 public:
  explicit RandomWaitGraph(unsigned seed) : random_(seed) {
    for (std::size_t i = 0; i < kThrottleCount; ++i) {
      limits_[i] = 1 + static_cast<int>(draw(3));
      Throttle& throttle = throttles_.emplace_back(ThrottleOptions{
          .limit = limits_[i], .limit_per_key = 1, .queue = 1 + draw(4), .retry = {2, 0s}});
      shared_groups_.emplace_back(throttle);
    }
    shared_groups_.emplace_back();
  }

  void run_and_check() {
    std::vector<Future<void>> roots;
    for (int i = 0; i < 12; ++i) {
      Node& root = add_node(0);
      if (!roots.empty() && draw(2) == 0) {
        const auto earlier = roots.begin() + static_cast<std::ptrdiff_t>(draw(roots.size()));
        Node* waiter = &root;
        while (!waiter->children.empty() && draw(2) == 0) waiter = waiter->children.front();
        waiter->dependency = std::move(*earlier);
        roots.erase(earlier);
      }
      roots.push_back(start(root, nullptr));
    }
    for (Future<void>& root : roots) root.get();
    for (Group& group : shared_groups_) group.wait();
    for (std::size_t i = 0; i < kThrottleCount; ++i) {
      throttles_[i].drain();
      CHECK(running_[i].peak <= limits_[i]);
      for (const Gauge& key : running_by_key_[i]) CHECK(key.peak <= 1);
      CHECK(throttles_[i].statistics().in_flight == 0);
      CHECK(throttles_[i].statistics().queued == 0);
    }
    CHECK(std::ranges::all_of(nodes_, [](auto& node) { return node.run_count == 1; }));
    CHECK(std::ranges::all_of(nodes_, [](auto& node) { return node.end_count == 1; }));
  }

 private:
  static constexpr std::size_t kThrottleCount = 3;  // The next index means no throttle.

  struct Node {
    std::size_t throttle_index;
    std::size_t key_length;         // 0: no key.
    std::size_t child_group_index;  // The throttle of its own group.
    bool is_coroutine;
    bool uses_parent_group;
    bool uses_shared_group;
    bool needs_retry;
    std::vector<Node*> children;
    std::optional<Future<void>> dependency;
    std::atomic<int> run_count;
    std::atomic<int> end_count;
  };

  std::size_t draw(std::size_t bound) { return random_() % bound; }

  Node& add_node(int depth) {
    Node& node = nodes_.emplace_back(draw(kThrottleCount + 1), draw(3), draw(kThrottleCount + 1),
                                     draw(2) == 0, draw(3) == 0, draw(2) == 0, draw(8) == 0);
    for (std::size_t count = depth < 3 ? draw(4) : 0; count > 0; --count) {
      Node& child = add_node(depth + 1);
      if (child.uses_parent_group) child.throttle_index = node.child_group_index;
      node.children.push_back(&child);
    }
    return node;
  }

  /// Code between two waits, which must hold a slot.
  void use_slot(const Node& node) {
    if (node.throttle_index == kThrottleCount) return;
    Gauge& throttle = running_[node.throttle_index];
    Gauge* key =
        node.key_length > 0 ? &running_by_key_[node.throttle_index][node.key_length - 1] : nullptr;
    throttle.enter();
    if (key != nullptr) key->enter();
    std::this_thread::yield();
    if (key != nullptr) key->leave();
    throttle.leave();
  }

  /// Starts the node's children, and returns the futures that the group's join does not cover.
  std::vector<Future<void>> start_children(Node& node, Group& group) {
    ++node.run_count;
    std::vector<Future<void>> futures;
    for (Node* child : node.children) {
      use_slot(node);
      Future<void> future = start(*child, &group);
      if (!child->uses_parent_group) futures.push_back(std::move(future));
    }
    if (node.dependency) futures.push_back(std::move(*node.dependency));
    return futures;
  }

  Throttle* find_child_throttle(const Node& node) {
    return node.child_group_index < kThrottleCount ? &throttles_[node.child_group_index] : nullptr;
  }

  void run_blocking(Node& node) {
    if (std::exchange(node.needs_retry, false)) throw Retry("first attempt");
    Throttle* throttle = find_child_throttle(node);
    Group group = throttle != nullptr ? Group(*throttle) : Group();
    for (Future<void>& future : start_children(node, group)) {
      future.get();
      use_slot(node);
    }
    group.wait();
    use_slot(node);
  }

  Task<> run_coroutine(Node& node) {
    if (node.needs_retry) co_await back_off(1);
    const std::function<Task<>(Group&)> body = [&](Group& group) -> Task<> {
      for (Future<void>& future : start_children(node, group)) {
        co_await future;
        use_slot(node);
      }
    };
    co_await with_group(body, {}, find_child_throttle(node));
    use_slot(node);
  }

  Future<void> start(Node& node, Group* parent_group) {
    // Without a throttle a retry would take the default delay.
    if (node.throttle_index == kThrottleCount) node.needs_retry = false;
    const auto submit = [&](const auto& work) {
      const TaskOptions options{.key = std::string(node.key_length, 'k')};
      if (node.uses_parent_group && parent_group) return parent_group->start(work, options);
      if (node.uses_shared_group || node.throttle_index == kThrottleCount) {
        return shared_groups_[node.throttle_index].start(work, options);
      }
      return throttles_[node.throttle_index].submit(work, options);
    };
    return (node.is_coroutine ? submit(Coroutine([&] { return run_coroutine(node); }))
                              : submit(Call([&] { run_blocking(node); })))
        .then([&node](Future<void> result) {
          ++node.end_count;
          result.get();
        });
  }

  std::minstd_rand random_;
  std::deque<Node> nodes_;
  std::array<int, kThrottleCount> limits_{};
  std::array<Gauge, kThrottleCount> running_;
  std::array<std::array<Gauge, 2>, kThrottleCount> running_by_key_;
  std::deque<Throttle> throttles_;
  std::deque<Group> shared_groups_;
};

}  // namespace

TEST_CASE("random wait graphs end, within every limit, and each task ends exactly once") {
  for (unsigned seed = 1; seed <= 150; ++seed) {
    CAPTURE(seed);
    RandomWaitGraph(seed).run_and_check();
  }
}
