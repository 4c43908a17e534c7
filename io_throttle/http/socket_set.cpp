#include "socket_set.hpp"

#include <algorithm>
#include <array>

namespace minsalt::http {

SocketSet::SocketSet(Callback on_ready)
    : on_ready_(std::move(on_ready)),
      epoll_(epoll_create1(EPOLL_CLOEXEC), "an epoll instance", "create") {}

void SocketSet::watch(int socket, std::uint32_t events) noexcept try {
  if (!epoll_watch_) {
    epoll_watch_.emplace(epoll_.number());
    epoll_watch_->on_ready([this](bool) { dispatch(); });
    epoll_watch_->want(true, false);
  }
  Registration& registration = registrations_[socket];
  registration.is_idle = events == 0;
  if (registration.is_idle || registration.events == events) return;
  epoll_event event{.events = events, .data = {.fd = socket}};
  const int operation = registration.events == 0 ? EPOLL_CTL_ADD : EPOLL_CTL_MOD;
  if (epoll_ctl(epoll_.number(), operation, socket, &event) == 0) registration.events = events;
} catch (const std::exception&) {
  return;
}

void SocketSet::remove(int socket) noexcept {
  if (registrations_.erase(socket) > 0) epoll_ctl(epoll_.number(), EPOLL_CTL_DEL, socket, nullptr);
}

void SocketSet::dispatch() {
  std::array<epoll_event, 64> buffer;
  const int count = epoll_wait(epoll_.number(), buffer.data(), buffer.size(), 0);
  std::size_t ready_count = 0;
  for (const epoll_event& event :
       std::span(buffer.data(), static_cast<std::size_t>(std::max(count, 0)))) {
    if (registrations_[event.data.fd].is_idle) {
      remove(event.data.fd);
    } else {
      buffer[ready_count++] = event;
    }
  }
  on_ready_({buffer.data(), ready_count});
}

}  // namespace minsalt::http
