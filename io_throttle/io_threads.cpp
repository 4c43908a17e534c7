#include "io_threads.hpp"

#include <oneapi/tbb/task.h>
#include <pthread.h>

#include <condition_variable>
#include <map>
#include <mutex>
#include <system_error>
#include <thread>
#include <vector>

#include "task_context.hpp"

// AddressSanitizer moves local variables to a "fake stack". These are null in a program without it.
extern "C" [[gnu::weak, gnu::visibility("default")]] void* __asan_get_current_fake_stack();
extern "C" [[gnu::weak, gnu::visibility("default")]] void* __asan_addr_is_in_fake_stack(
    void* fake_stack, void* address, void** begin, void** end);

namespace minsalt::io_detail {
namespace {

constexpr std::chrono::seconds kIdleTimeout{5};

struct IoThread {
  std::move_only_function<void()> function;
  std::condition_variable wake;
  const std::atomic<Job*>& job = running_job;
  void* fake_stack = __asan_get_current_fake_stack ? __asan_get_current_fake_stack() : nullptr;
  std::size_t stack_size = 0;
};

struct ThreadPool {
  std::mutex mutex;
  std::vector<IoThread*> idle_threads;
  std::map<std::uintptr_t, IoThread*, std::greater<>> threads_by_stack;  // By the lowest address.
};

ThreadPool& get_pool() {
  // Never destroyed: the destructor of a static throttle still needs it.
  static ThreadPool& pool = *new ThreadPool;
  return pool;
}

void run_thread(std::move_only_function<void()> first_function) {
  IoThread self{std::move(first_function)};
  void* stack = nullptr;
  if (pthread_attr_t attributes; pthread_getattr_np(pthread_self(), &attributes) == 0) {
    pthread_attr_getstack(&attributes, &stack, &self.stack_size);
    pthread_attr_destroy(&attributes);
  }
  ThreadPool& pool = get_pool();
  std::unique_lock lock(pool.mutex);
  pool.threads_by_stack[reinterpret_cast<std::uintptr_t>(stack)] = &self;
  do {
    lock.unlock();
    std::exchange(self.function, nullptr)();
    lock.lock();
    pool.idle_threads.push_back(&self);
  } while (self.wake.wait_for(lock, kIdleTimeout, [&] { return self.function != nullptr; }));
  std::erase(pool.idle_threads, &self);
  pool.threads_by_stack.erase(reinterpret_cast<std::uintptr_t>(stack));
}

}  // namespace

void run_on_io_thread(std::move_only_function<void()> function) {
  ThreadPool& pool = get_pool();
  if (const std::scoped_lock lock(pool.mutex); !pool.idle_threads.empty()) {
    // LIFO, so that surplus threads reach their idle timeout.
    pool.idle_threads.back()->function = std::move(function);
    pool.idle_threads.back()->wake.notify_one();
    pool.idle_threads.pop_back();
    return;
  }
  try {
    std::thread(run_thread, std::move(function)).detach();
  } catch (const std::system_error& error) {
    throw std::system_error(error.code(), "cannot start a thread for a blocking task");
  }
}

// oneTBB does not tell which thread started a task. But the task's task_group_context is a local
// variable of that thread: of the algorithm, or of the function that declares the task_group.
Job* find_job_of_tbb_task() {
  tbb::task_group_context* context = tbb::task::current_context();
  if (context == nullptr) return nullptr;
  ThreadPool& pool = get_pool();
  const std::scoped_lock lock(pool.mutex);
  const auto address = reinterpret_cast<std::uintptr_t>(context);
  const auto entry = pool.threads_by_stack.lower_bound(address);
  if (entry != pool.threads_by_stack.end() && address - entry->first < entry->second->stack_size) {
    return entry->second->job;
  }
  if (__asan_addr_is_in_fake_stack == nullptr) return nullptr;
  for (const auto& [stack, thread] : pool.threads_by_stack) {
    if (__asan_addr_is_in_fake_stack(thread->fake_stack, context, nullptr, nullptr)) {
      return thread->job;
    }
  }
  return nullptr;
}

}  // namespace minsalt::io_detail
