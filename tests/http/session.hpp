// A client and a throttle that retries without delay.
#pragma once

#include <minsalt/http.hpp>

#include "io_throttle/loopback_server.hpp"
#include "io_throttle/probes.hpp"

namespace probes {

using Then = Reply::Then;

struct Session {
  explicit Session(const minsalt::http::ClientOptions& options = {}) : client(options) {}

  minsalt::Future<minsalt::http::Response> start(minsalt::http::Request request) {
    return throttle.submit(client.send(std::move(request)));
  }
  minsalt::http::Response send(minsalt::http::Request request) {
    return start(std::move(request)).get();
  }
  minsalt::http::Response get(const LoopbackServer& server) { return send({.url = server.url()}); }
  minsalt::http::Response post(const LoopbackServer& server) {
    return throttle.submit(client.post(server.url(), "secret", "text/plain")).get();
  }

  minsalt::http::Client client;
  minsalt::Throttle throttle{
      {.limit = 4, .retry = {.attempts = 3, .first_delay = 0s, .longest_delay = 2h}}};
};

inline Reply redirect_to(const std::string& location, int status = 302,
                         const std::string& headers = "") {
  return reply(status, "Location: " + location + "\r\n" + headers, "moved");
}

}  // namespace probes
