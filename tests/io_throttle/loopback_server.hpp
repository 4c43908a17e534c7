// A real server on a loopback port, which answers with the very bytes that a test gives it.
#pragma once

#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <functional>
#include <mutex>
#include <string>
#include <system_error>
#include <thread>
#include <utility>
#include <vector>

namespace probes {

struct Reply {
  std::string bytes;
  enum class Then { keep_open, close, reset } then = Then::keep_open;
};

inline Reply reply(int status, const std::string& headers = "", const std::string& body = "") {
  return {"HTTP/1.1 " + std::to_string(status) + " X\r\n" + headers +
          "Content-Length: " + std::to_string(body.size()) + "\r\n\r\n" + body};
}

class LoopbackServer {
 public:
  /// Request n gets reply n, and the last reply serves all later ones.
  explicit LoopbackServer(const std::vector<Reply>& replies)
      : LoopbackServer(std::in_place, [&](const std::string&) { return replies; }) {}

  /// `make_replies` gets the server's URL.
  LoopbackServer(std::in_place_t,
                 const std::function<std::vector<Reply>(const std::string&)>& make_replies) {
    sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    auto* generic = reinterpret_cast<sockaddr*>(&address);
    if (bind(listener_, generic, size) != 0 || getsockname(listener_, generic, &size) != 0) {
      throw std::system_error(errno, std::generic_category(), "cannot bind");
    }
    host_ = "127.0.0.1:" + std::to_string(ntohs(address.sin_port));
    replies_ = make_replies(url());
    // With no replies it holds the port without listening, so connections are refused.
    if (replies_.empty()) return;
    listen(listener_, 128);
    acceptor_ = std::jthread([this] {
      for (int socket = 0; (socket = accept(listener_, nullptr, nullptr)) >= 0;) {
        const std::scoped_lock lock(mutex_);
        sockets_.push_back(socket);
        threads_.emplace_back(&LoopbackServer::serve, this, socket, sockets_.size() - 1);
      }
    });
  }

  ~LoopbackServer() {
    shutdown(listener_, SHUT_RDWR);
    acceptor_ = {};
    {
      const std::scoped_lock lock(mutex_);
      for (const int socket : sockets_) shutdown(socket, SHUT_RDWR);
    }
    threads_.clear();
    close(listener_);
  }

  const std::string& host() const { return host_; }
  std::string url() const { return "http://" + host_ + "/"; }

  /// Each with its headers and body.
  std::vector<std::string> requests() {
    const std::scoped_lock lock(mutex_);
    return requests_;
  }

  std::size_t connections() {
    const std::scoped_lock lock(mutex_);
    return sockets_.size();
  }

 private:
  static bool read_request(int socket, std::string& text) {
    for (std::array<char, 65536> bytes{};;) {
      if (const auto end = text.find("\r\n\r\n"); end != std::string::npos) {
        const auto length = text.find("Content-Length: ");
        if (length > end || text.size() - end - 4 >= std::stoul(text.substr(length + 16, 20)))
          return true;
      }
      const ssize_t count = recv(socket, bytes.data(), bytes.size(), 0);
      if (count <= 0) return false;
      text.append(bytes.data(), static_cast<std::size_t>(count));
    }
  }

  const Reply& answer(const std::string& request) {
    const std::scoped_lock lock(mutex_);
    requests_.push_back(request);
    return replies_[std::min(requests_.size(), replies_.size()) - 1];
  }

  void serve(int socket, std::size_t index) {
    for (std::string request; read_request(socket, request); request.clear()) {
      const Reply& next = answer(request);
      send(socket, next.bytes.data(), next.bytes.size(), MSG_NOSIGNAL);
      const linger at_once{.l_onoff = 1, .l_linger = 0};
      if (next.then == Reply::Then::reset)
        setsockopt(socket, SOL_SOCKET, SO_LINGER, &at_once, sizeof at_once);
      if (next.then != Reply::Then::keep_open) break;
    }
    const std::scoped_lock lock(mutex_);
    close(std::exchange(sockets_[index], -1));
  }

  std::vector<Reply> replies_;
  int listener_ = socket(AF_INET, SOCK_STREAM, 0);
  std::string host_;
  std::mutex mutex_;
  std::vector<std::string> requests_;
  std::vector<int> sockets_;
  std::vector<std::jthread> threads_;
  std::jthread acceptor_;
};

}  // namespace probes
