#include "interrupt.hpp"

#include <semaphore.h>

#include <chrono>
#include <condition_variable>
#include <csignal>
#include <mutex>

#include "output_stream.hpp"

namespace minsalt::cli {
namespace {

// timeout(1) and job schedulers send a signal twice at once, and that is one request.
constexpr std::chrono::seconds kRepeatDelay{1};

// A handler may post a semaphore, but may not run a stop source's callbacks: a thread does that.
sem_t wakeup;
std::atomic<int> received_signal = 0;

void set_handler(void (*handler)(int)) {
  std::signal(SIGINT, handler);
  std::signal(SIGTERM, handler);
  // nohup(1) ignores SIGHUP so that the process outlives its terminal.
  struct sigaction hangup{};
  sigaction(SIGHUP, nullptr, &hangup);
  if (hangup.sa_handler != SIG_IGN) std::signal(SIGHUP, handler);
}

void record_signal(int number) {
  int none = 0;
  received_signal.compare_exchange_strong(none, number);
  sem_post(&wakeup);
}

void supervise_shutdown(const std::stop_token& done) {
  const auto repeat_time = std::chrono::steady_clock::now() + kRepeatDelay;
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any timer;
  while (
      !timer.wait_for(lock, done, kWriteInterruptInterval, [&] { return done.stop_requested(); })) {
    interrupt_blocked_writes();
    if (std::chrono::steady_clock::now() >= repeat_time) set_handler(SIG_DFL);
  }
}

}  // namespace

Interrupt::Interrupt() {
  sem_init(&wakeup, 0, 0);
  received_signal = 0;
  listener_ = std::jthread([this](const std::stop_token& done) {
    while (received_signal == 0 && !done.stop_requested()) sem_wait(&wakeup);
    if (received_signal == 0) return;
    exit_code_ = 128 + received_signal;
    interrupt_blocked_writes();
    request_stop();
    supervise_shutdown(done);
  });
  set_handler(record_signal);
}

Interrupt::~Interrupt() {
  // After a signal the process is about to exit with its code, and a repeat must not change that.
  if (received_signal == 0) set_handler(SIG_DFL);
  listener_.request_stop();
  sem_post(&wakeup);
}

}  // namespace minsalt::cli
