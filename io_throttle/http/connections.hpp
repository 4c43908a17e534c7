#pragma once

#include <curl/curl.h>

#include <memory>
#include <minsalt/http.hpp>
#include <span>
#include <unordered_set>
#include <vector>

#include "minsalt/io_detail/event_loop.hpp"
#include "socket_set.hpp"

namespace minsalt::http {

/// A libcurl multi handle, driven by one event loop. After make(), only that loop's thread uses it.
class Connections final : public std::enable_shared_from_this<Connections>, io_detail::Alarm {
 public:
  /// Is told when its transfer has ended.
  class Owner {
   public:
    virtual void on_end(CURLcode code) noexcept = 0;

   protected:
    ~Owner() = default;
  };

  /// Without `multiplex`, an HTTP/2 connection carries one request at a time.
  static std::shared_ptr<Connections> make(ClientOptions options, io_detail::Loop loop,
                                           bool multiplex);

  const ClientOptions& options() const { return options_; }
  io_detail::Loop loop() const { return loop_; }

  /// An easy handle with the options that all requests share. Give it back with recycle().
  CURL* borrow();
  void start(CURL* handle, Owner& owner);
  /// Also aborts the handle's transfer, if it has one. Destroys the handle unless `is_reusable`.
  void recycle(CURL* handle, bool is_reusable) noexcept;

 private:
  Connections(ClientOptions options, io_detail::Loop loop, bool multiplex);
  ~Connections();

  void set_alarm();
  void notify() noexcept override;
  /// Lets libcurl handle the ready sockets, and then reports the transfers that have ended.
  void act(std::span<const epoll_event> events) noexcept;

  static int on_socket(CURL*, curl_socket_t number, int wanted, void* self, void*) noexcept;
  static int on_timer(CURLM*, long milliseconds, void* self) noexcept;
  static int on_open(void* self, curl_socket_t number, curlsocktype) noexcept;
  static int on_close(void* self, curl_socket_t number) noexcept;

  ClientOptions options_;
  io_detail::Loop loop_;
  long handle_count_ = 0;
  long max_handle_count_ = 0;
  std::vector<CURL*> spare_;
  std::vector<CURL*> failed_connects_;  // During act().
  SocketSet sockets_;
  std::unordered_set<curl_socket_t> connection_sockets_;   // As opposed to the resolver's.
  io_detail::Time timeout_time_ = io_detail::Time::max();  // As libcurl last requested it.
  io_detail::Time alarm_time_ = io_detail::Time::max();
  bool action_posted_ = false;
  CURLM* multi_;
};

}  // namespace minsalt::http
