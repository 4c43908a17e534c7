#include "connections.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <climits>
#include <future>

#include "curl_version.hpp"
#include "minsalt/io_detail/clock.hpp"

namespace minsalt::http {
namespace {

constexpr std::array kTimeoutEvent{epoll_event{.events = 0, .data = {.fd = CURL_SOCKET_TIMEOUT}}};

/// Trusts only `ca_file`, or the system's bundle if that is empty. There is no CA directory: it has
/// the bundle's certificates, and with one libcurl parses the bundle again for every connection.
void set_trusted_certificates(CURL* handle, const std::string& ca_file) {
  curl_easy_setopt(handle, CURLOPT_CAPATH, nullptr);
  if (ca_file.empty()) return;
  curl_easy_setopt(handle, CURLOPT_CAINFO, ca_file.c_str());
  // libcurl 8.21 and 8.22 replace a null path with the system's directory.
  if (!is_curl_older_than(8, 21) && is_curl_older_than(8, 23)) {
    curl_easy_setopt(handle, CURLOPT_CAPATH, "/dev/null");
  }
}

}  // namespace

std::shared_ptr<Connections> Connections::make(ClientOptions options, io_detail::Loop loop,
                                               bool multiplex) {
  static const CURLcode initialized = curl_global_init(CURL_GLOBAL_DEFAULT);
  if (initialized != CURLE_OK) throw Error(curl_easy_strerror(initialized));
  io_detail::post(loop, [] {});  // Starts it.
  return {new Connections(std::move(options), loop, multiplex), [](Connections* connections) {
            std::promise<void> closing;
            const std::future<void> closed = closing.get_future();
            io_detail::post(connections->loop_,
                            [connections, closing = std::move(closing)] mutable {
                              delete connections;
                              closing.set_value();
                            });
            // Or the process could exit, and unload OpenSSL, in the middle of it.
            if (!io_detail::on_event_loop()) closed.wait();
          }};
}

Connections::Connections(ClientOptions options, io_detail::Loop loop, bool multiplex)
    : options_(std::move(options)),
      loop_(loop),
      sockets_(std::bind_front(&Connections::act, this)),
      multi_(curl_multi_init()) {
  if (multi_ == nullptr) throw std::bad_alloc();
  if (!multiplex) curl_multi_setopt(multi_, CURLMOPT_PIPELINING, long{CURLPIPE_NOTHING});
  curl_multi_setopt(multi_, CURLMOPT_SOCKETFUNCTION, on_socket);
  curl_multi_setopt(multi_, CURLMOPT_SOCKETDATA, this);
  curl_multi_setopt(multi_, CURLMOPT_TIMERFUNCTION, on_timer);
  curl_multi_setopt(multi_, CURLMOPT_TIMERDATA, this);
}

Connections::~Connections() {
  for (CURL* handle : spare_) curl_easy_cleanup(handle);
  curl_multi_cleanup(multi_);
}

CURL* Connections::borrow() {
  if (!spare_.empty()) {
    CURL* handle = spare_.back();
    spare_.pop_back();
    return handle;
  }
  CURL* handle = curl_easy_init();
  if (handle == nullptr) throw std::bad_alloc();
  // By default the pool shrinks with the transfers of the moment, and so closes connections
  // between two batches. This keeps room for twice the most that there have been.
  max_handle_count_ = std::max(max_handle_count_, ++handle_count_);
  curl_multi_setopt(multi_, CURLMOPT_MAXCONNECTS, 2 * max_handle_count_ + 8);
  curl_easy_setopt(handle, CURLOPT_PROTOCOLS_STR, "http,https");
  curl_easy_setopt(handle, CURLOPT_USERAGENT, "minsalt");
  curl_easy_setopt(handle, CURLOPT_NOSIGNAL, 1L);
  // It is allocated for every request, and freeing the default of 64 KiB makes malloc tidy up.
  curl_easy_setopt(handle, CURLOPT_UPLOAD_BUFFERSIZE, 16L << 10);
  curl_easy_setopt(handle, CURLOPT_SUPPRESS_CONNECT_HEADERS, 1L);
  // Or aborting a transfer would block the loop until its name lookup ends.
  curl_easy_setopt(handle, CURLOPT_QUICK_EXIT, 1L);
  // libcurl gives each address of a host a share of this before it tries the next.
  curl_easy_setopt(
      handle, CURLOPT_CONNECTTIMEOUT_MS,
      std::min<long>(std::chrono::ceil<std::chrono::milliseconds>(options_.stall_timeout).count(),
                     INT_MAX));
  curl_easy_setopt(handle, CURLOPT_COOKIEFILE, "");  // Enables the cookie engine.
  set_trusted_certificates(handle, options_.ca_file);
  curl_easy_setopt(handle, CURLOPT_SOCKOPTFUNCTION, on_open);
  curl_easy_setopt(handle, CURLOPT_SOCKOPTDATA, this);
  curl_easy_setopt(handle, CURLOPT_CLOSESOCKETFUNCTION, on_close);
  curl_easy_setopt(handle, CURLOPT_CLOSESOCKETDATA, this);
  return handle;
}

void Connections::start(CURL* handle, Owner& owner) {
  curl_easy_setopt(handle, CURLOPT_PRIVATE, &owner);
  const CURLMcode code = curl_multi_add_handle(multi_, handle);
  if (code != CURLM_OK) throw Error(curl_multi_strerror(code));
}

void Connections::recycle(CURL* handle, bool is_reusable) noexcept {
  curl_multi_remove_handle(multi_, handle);
  curl_easy_setopt(handle, CURLOPT_ERRORBUFFER, nullptr);
  if (is_reusable) {
    spare_.push_back(handle);
  } else {
    curl_easy_setopt(handle, CURLOPT_VERBOSE, 0L);
    curl_easy_cleanup(handle);
    --handle_count_;
  }
}

// libcurl changes its timeout several times for each transfer, so the alarm only ever moves
// earlier.
void Connections::set_alarm() {
  if (timeout_time_ < alarm_time_) set(alarm_time_ = timeout_time_);
}

void Connections::notify() noexcept {
  alarm_time_ = io_detail::Time::max();
  if (timeout_time_ <= io_detail::now()) {
    timeout_time_ = io_detail::Time::max();
    act(kTimeoutEvent);
  }
  set_alarm();
}

void Connections::act(std::span<const epoll_event> events) noexcept {
  int count = 0;
  failed_connects_.clear();
  for (const epoll_event& event : events) {
    const int readable =
        (event.events & (EPOLLIN | EPOLLERR | EPOLLHUP)) != 0 ? CURL_CSELECT_IN : 0;
    const int writable = (event.events & EPOLLOUT) != 0 ? CURL_CSELECT_OUT : 0;
    curl_multi_socket_action(multi_, event.data.fd, readable | writable, &count);
  }
  // Before 8.4, libcurl selects a host's next address, but connects to it only at its next timer.
  // Unpausing is the only call that schedules one handle.
  for (CURL* handle : std::exchange(failed_connects_, {})) {
    curl_easy_pause(handle, CURLPAUSE_RECV);
    curl_easy_pause(handle, CURLPAUSE_CONT);
  }
  while (const CURLMsg* message = curl_multi_info_read(multi_, &count)) {
    void* owner = nullptr;
    curl_easy_getinfo(message->easy_handle, CURLINFO_PRIVATE, &owner);
    static_cast<Owner*>(owner)->on_end(message->data.result);
  }
}

int Connections::on_socket(CURL* handle, curl_socket_t number, int wanted, void* self,
                           void*) noexcept {
  auto& connections = *static_cast<Connections*>(self);
  if (wanted != CURL_POLL_REMOVE) {
    // Returning -1 would kill every transfer. One that is not watched ends at its stall timeout.
    connections.sockets_.watch(number, ((wanted & CURL_POLL_IN) != 0 ? EPOLLIN : 0U) |
                                           ((wanted & CURL_POLL_OUT) != 0 ? EPOLLOUT : 0U));
    return 0;
  }
  // A kept-alive connection stays registered, which saves two system calls a request. Only one that
  // has carried a response may: libcurl 7.88 closes one that is still connecting without on_close,
  // and its registration would leave the next socket with that number unwatched.
  long status = 0;
  curl_easy_getinfo(handle, CURLINFO_RESPONSE_CODE, &status);
  const bool is_connection = connections.connection_sockets_.contains(number);
  if (is_connection && status != 0) {
    connections.sockets_.watch(number, 0);
    return 0;
  }
  connections.sockets_.remove(number);
  connections.connection_sockets_.erase(number);
  if (is_connection && is_curl_older_than(8, 4)) connections.failed_connects_.push_back(handle);
  return 0;
}

int Connections::on_timer(CURLM*, long milliseconds, void* self) noexcept {
  auto& connections = *static_cast<Connections*>(self);
  connections.timeout_time_ = io_detail::Time::max();
  if (milliseconds > 0) {
    connections.timeout_time_ = io_detail::after(std::chrono::milliseconds(milliseconds));
    connections.set_alarm();
  } else if (milliseconds == 0 && !std::exchange(connections.action_posted_, true)) {
    // Every new transfer asks for this, and a post needs no system call.
    io_detail::post(connections.loop_, [weak = connections.weak_from_this()] {
      if (const auto alive = weak.lock()) {
        alive->action_posted_ = false;
        alive->act(kTimeoutEvent);
      }
    });
  }
  return 0;
}

int Connections::on_open(void* self, curl_socket_t number, curlsocktype) noexcept {
  static_cast<Connections*>(self)->connection_sockets_.insert(number);
  return CURL_SOCKOPT_OK;
}

int Connections::on_close(void* self, curl_socket_t number) noexcept {
  auto& connections = *static_cast<Connections*>(self);
  connections.sockets_.remove(number);
  connections.connection_sockets_.erase(number);
  return close(number);
}

}  // namespace minsalt::http
