// Nothing in io_detail is part of the API: it is here because templates need it.
#pragma once

#include <atomic>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <functional>
#include <new>
#include <optional>
#include <type_traits>
#include <utility>
#include <variant>

#include <minsalt/io_detail/require_cxx20.hpp>

namespace [[gnu::visibility("default")]] minsalt {
namespace io_detail {

using Duration = std::chrono::nanoseconds;
using Seconds = std::chrono::duration<double>;
using Time = std::chrono::steady_clock::time_point;

class Job;
class Scheduler;
class Wait;
struct Caller;
struct Continuation;
struct Key;
struct ThrottleNode;

/// The receiver of a one-way notification.
class Listener {
 public:
  Listener() = default;
  Listener(const Listener&) = delete;
  Listener& operator=(const Listener&) = delete;
  virtual void notify() noexcept = 0;

 protected:
  ~Listener() = default;
};

/// Takes its memory from oneTBB's allocator, which puts no header on a block.
struct Pooled {
  static void* operator new(std::size_t size);
  static void operator delete(void* memory, std::size_t size) noexcept;
  // A result or a callable may need more alignment than that allocator gives.
  static void* operator new(std::size_t size, std::align_val_t alignment) {
    return ::operator new(size, alignment);
  }
  static void operator delete(void* memory, std::align_val_t alignment) noexcept {
    ::operator delete(memory, alignment);
  }
};

/// The untyped half of a result that one thread produces and another consumes.
class State : public Pooled {
 public:
  enum class Status : std::uint8_t { pending, awaited, chained, abandoned, ready };

  State() = default;
  State(const State&) = delete;
  State& operator=(const State&) = delete;
  virtual ~State() = default;

  bool is_ready() const noexcept { return status.load(std::memory_order_acquire) == Status::ready; }
  /// The job that must end before the result is ready.
  virtual Job& get_producer() noexcept = 0;
  /// Blocks until the result is ready or `timeout` has passed. Returns is_ready().
  bool wait(Duration timeout = Duration::max());
  /// Runs `next` once the result is ready.
  void chain(Continuation& next) noexcept;
  /// The result has no consumer: destroys it now, or when it is published. Other references may
  /// outlive the group, and so outlive what the result points to.
  void abandon() noexcept {
    Status expected = Status::pending;
    if (is_ready() || !status.compare_exchange_strong(expected, Status::abandoned)) clear_result();
  }
  /// Destroys the value and the error.
  virtual void clear_result() noexcept = 0;

  std::exception_ptr error;
  union {  // Guarded by the scheduler mutex, and selected by `status`.
    Wait* waiter = nullptr;
    Continuation* continuation;
  };
  std::atomic<std::uint32_t> reference_count = 0;
  std::atomic<Status> status = Status::pending;
};

/// A counted pointer to a State: half the size of std::shared_ptr, and with no control block.
template <class T>
class Ref {
 public:
  Ref() = default;
  explicit Ref(T* state) : state_(state) {
    if (state_) state_->reference_count.fetch_add(1, std::memory_order_relaxed);
  }
  Ref(const Ref& other) : Ref(other.state_) {}
  Ref(Ref&& other) noexcept : state_(std::exchange(other.state_, nullptr)) {}
  Ref& operator=(Ref other) noexcept {
    std::swap(state_, other.state_);
    return *this;
  }
  ~Ref() {
    if (state_ && state_->reference_count.fetch_sub(1, std::memory_order_acq_rel) == 1)
      delete state_;
  }

  T* get() const { return state_; }
  T* operator->() const { return state_; }
  T& operator*() const { return *state_; }

 private:
  T* state_ = nullptr;
};

/// The result of Future::then().
struct Continuation : State {
  explicit Continuation(State& source);
  Job& get_producer() noexcept override { return producer->get_producer(); }
  /// Calls the callback, and stores its result.
  virtual void run() noexcept = 0;

  Ref<State> producer;    // The first result of the chain.
  Ref<State> self{this};  // Until it has run.
};

template <class T>
using Storable = std::conditional_t<std::is_void_v<T>, std::monostate, T>;

template <class T>
using Value = std::optional<Storable<T>>;

/// Calls `function`, and gives std::monostate in place of void.
template <class F, class... Arguments>
auto invoke_storable(F&& function, Arguments&&... arguments) {
  if constexpr (std::is_void_v<std::invoke_result_t<F, Arguments...>>) {
    std::invoke(std::forward<F>(function), std::forward<Arguments>(arguments)...);
    return std::monostate{};
  } else {
    return std::invoke(std::forward<F>(function), std::forward<Arguments>(arguments)...);
  }
}

/// Throws the error if there is one, and otherwise moves the value out.
template <class T>
T take(std::exception_ptr& error, Value<T>& value) {
  if (error) std::rethrow_exception(std::exchange(error, nullptr));
  if constexpr (!std::is_void_v<T>) return std::move(*value);
}

}  // namespace io_detail
}  // namespace minsalt
