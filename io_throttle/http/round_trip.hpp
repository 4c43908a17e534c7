#pragma once

#include <array>
#include <coroutine>
#include <exception>
#include <memory>
#include <optional>

#include "transfer.hpp"

namespace minsalt::http {

/// A client's connections. libcurl and the kernel's sending fill a core at some 40,000 requests a
/// second, and TLS much sooner, so a busy client spreads them over both loops. After construction,
/// only the main loop's thread uses it.
struct Pool {
  struct Shard {
    io_detail::Loop loop;
    int in_flight = 0;
    /// Indexed by needs_stream_log(request). Null until a request needs it.
    std::array<std::shared_ptr<Connections>, 2> connections{};
  };

  explicit Pool(ClientOptions client_options);

  Shard& select_shard();

  const ClientOptions options;
  Shard main{io_detail::Loop::main};
  Shard side{io_detail::Loop::side};
};

/// `co_await RoundTrip(…)` runs a Transfer on one of the loops, and yields its exchange.
class RoundTrip final : public io_detail::Suspension, io_detail::Listener {
 public:
  RoundTrip(Pool& pool, const Hop& hop);

  void await_suspend(std::coroutine_handle<> coroutine);
  Exchange await_resume();

 private:
  /// The task was asked to stop.
  void notify() noexcept override;

  // On the transfer's loop.
  void start() noexcept;
  void report() noexcept;

  Pool::Shard& shard_;
  std::shared_ptr<Connections>& current_connections_;
  std::shared_ptr<Connections> connections_;
  const Hop& hop_;
  std::optional<Transfer> transfer_;
  Exchange exchange_;
  std::exception_ptr error_;
  int reports_due_ = 1;  // One more for an abort, which may cross the transfer's own end.
};

}  // namespace minsalt::http
