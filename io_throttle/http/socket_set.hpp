#pragma once

#include <sys/epoll.h>

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <unordered_map>

#include "minsalt/io_detail/event_loop.hpp"
#include "posix/descriptor.hpp"

namespace minsalt::http {

/// Sockets in a level-triggered epoll instance, which the event loop watches as one descriptor.
/// Asio's waits are one-shot, and would cost a system call and a handler for every response. After
/// construction, only the loop's thread uses it.
class SocketSet {
 public:
  using Callback = std::function<void(std::span<const epoll_event>)>;

  /// `on_ready` gets the ready sockets in batches. Throws std::system_error.
  explicit SocketSet(Callback on_ready);

  /// Reports `events` of the socket from now on. With none, the socket stays registered until its
  /// next event, since a kept-alive one is soon needed again. A socket that cannot be
  /// registered gets no events.
  void watch(int socket, std::uint32_t events) noexcept;

  /// Call it before the socket is closed, or at least before its number is watched again.
  void remove(int socket) noexcept;

 private:
  struct Registration {
    std::uint32_t events = 0;
    bool is_idle = false;
  };

  void dispatch();

  Callback on_ready_;
  detail::Descriptor epoll_;
  std::optional<io_detail::SocketWatch> epoll_watch_;
  std::unordered_map<int, Registration> registrations_;
};

}  // namespace minsalt::http
