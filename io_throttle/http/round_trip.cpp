#include "round_trip.hpp"

namespace minsalt::http {
namespace {

using io_detail::Loop;

/// Posts from one loop's thread, in order. What one round of a loop posts to the other is handed
/// over together, so that it shares a wake-up.
void post_between(Loop source, Loop target, std::move_only_function<void()> function) {
  if (source == target) {
    io_detail::post(target, std::move(function));
    return;
  }
  thread_local std::vector<std::move_only_function<void()>> batch;
  batch.push_back(std::move(function));
  if (batch.size() > 1) return;
  io_detail::post(source, [target] {
    io_detail::post(target, [functions = std::exchange(batch, {})] mutable {
      for (auto& call : functions) call();
    });
  });
}

}  // namespace

Pool::Pool(ClientOptions client_options) : options(std::move(client_options)) {
  // Reports a loop that cannot start to the client's constructor.
  for (Shard* shard : {&main, &side})
    shard->connections.front() = Connections::make(options, shard->loop, true);
}

Pool::Shard& Pool::select_shard() {
  constexpr int kMinInFlightForSideLoop = 4;
  // The main loop also runs every Task, and the side loop starves while it is busy with transfers.
  constexpr int kSideLoopWeight = 4;
  const bool uses_side_loop = main.in_flight >= kMinInFlightForSideLoop &&
                              side.in_flight <= kSideLoopWeight * main.in_flight;
  return uses_side_loop ? side : main;
}

RoundTrip::RoundTrip(Pool& pool, const Hop& hop)
    : shard_(pool.select_shard()),
      current_connections_(shard_.connections[needs_stream_log(hop.request) ? 1 : 0]),
      hop_(hop) {
  if (!current_connections_) {
    current_connections_ =
        Connections::make(pool.options, shard_.loop, !needs_stream_log(hop.request));
  }
  connections_ = current_connections_;
}

void RoundTrip::await_suspend(std::coroutine_handle<> coroutine) {
  suspend(coroutine, *this);
  ++shard_.in_flight;
  post_between(Loop::main, shard_.loop, [this] { start(); });
}

void RoundTrip::start() noexcept {
  try {
    transfer_.emplace(*connections_, hop_, [this](Exchange& exchange, std::exception_ptr& error) {
      exchange_ = std::move(exchange);
      error_ = std::move(error);
      report();
    });
    transfer_->start();
  } catch (...) {
    error_ = std::current_exception();
  }
  if (error_) report();
}

void RoundTrip::report() noexcept {
  transfer_.reset();
  post_between(shard_.loop, Loop::main, [this] {
    if (--reports_due_ > 0) return;
    --shard_.in_flight;
    resume();
  });
}

void RoundTrip::notify() noexcept {
  ++reports_due_;
  post_between(Loop::main, shard_.loop, [this] {
    if (transfer_) report();
    report();
  });
}

Exchange RoundTrip::await_resume() {
  // libcurl cannot exclude one multiplexed connection from reuse. So later requests get a new multi
  // handle, and this one is destroyed when its remaining transfers have ended.
  if (exchange_.is_connection_unresponsive && current_connections_ == connections_) {
    current_connections_.reset();
  }
  if (error_) std::rethrow_exception(error_);
  throw_if_stopped();
  return std::move(exchange_);
}

}  // namespace minsalt::http
