#include "http/session.hpp"

using namespace minsalt;
using namespace probes;

TEST_CASE("a cookie lasts for its redirect chain, and stays with its host") {
  LoopbackServer other({reply(200, "Set-Cookie: last=3\r\n")});
  const std::string other_port = other.host().substr(other.host().find(':'));
  LoopbackServer server({redirect_to("/a", 302, "Set-Cookie: first=1\r\n"), redirect_to("/b"),
                         redirect_to("http://localhost" + other_port),
                         reply(200, "Set-Cookie: final=2\r\n")});
  Session session;
  CHECK(session.send({.url = server.url(), .headers = {{"Cookie", "own=0"}}}).ok());
  CHECK(server.requests().at(1).contains("Cookie: first=1; own=0\r\n"));
  CHECK(server.requests().at(2).contains("Cookie: first=1; own=0\r\n"));
  CHECK_FALSE(other.requests().at(0).contains("Cookie"));
  for (int i = 0; i < 2; ++i) {
    session.get(server);
    CHECK_FALSE(server.requests().back().contains("Cookie"));
  }
}

TEST_CASE("an absolute redirect within the origin keeps the URL's credentials") {
  LoopbackServer server(std::in_place, [](const std::string& url) {
    return std::vector{redirect_to(url + "next"), reply(200)};
  });
  CHECK(Session().send({.url = "http://me:p%40w@" + server.host()}).ok());
  CHECK(server.requests().at(1).contains("Authorization: Basic bWU6cEB3\r\n"));
}

TEST_CASE("only a 303 turns a PUT into a GET, and a HEAD stays one") {
  Session session;
  LoopbackServer server({redirect_to("/a", 301), redirect_to("/b", 303), reply(200),
                         reply(303, "Location: /c\r\n"), reply(200)});
  session.send({.url = server.url(), .method = http::Method::put, .body = "x"});
  session.send({.url = server.url(), .method = http::Method::head});
  CHECK(server.requests().at(1).starts_with("PUT /a "));
  CHECK(server.requests().at(2).starts_with("GET /b "));
  CHECK(server.requests().at(4).starts_with("HEAD /c "));
}

TEST_CASE("a redirect waits for its Retry-After, or is returned if that is too long") {
  Session session({.stall_timeout = 99h});
  LoopbackServer server({redirect_to("/", 302, "Retry-After: 120\r\n"), reply(200),
                         redirect_to("/", 302, "Retry-After: 121\r\n")});
  const auto start_time = io_detail::now();
  auto result = session.start({.url = server.url()});
  CHECK(eventually([&] {
    skip(10s);
    return result.wait_for(10ms);
  }));
  CHECK(io_detail::now() - start_time >= 120s);
  CHECK(result.get().ok());
  CHECK(session.get(server).status == 302);
}

TEST_CASE("a redirect is queued under its target's key") {
  LoopbackServer target({reply(429, "Retry-After: 3600\r\n"), reply(200)});
  LoopbackServer source({redirect_to(target.url())});
  const http::Client client;
  Throttle throttle({.limit = 1, .retry = {.first_delay = 0s, .longest_delay = 2h}});
  auto direct = throttle.submit(client.get(target.url()), {.key = http::origin_of(target.url())});
  CHECK(eventually([&] { return throttle.statistics().retries == 1; }));
  Group group(throttle);
  auto redirected = group.start(client.send({.url = source.url(), .redirect_throttle = &throttle}));
  CHECK(eventually(
      [&] { return source.requests().size() == 1 && throttle.statistics().in_flight == 0; }));
  CHECK(target.requests().size() == 1);
  SUBCASE("and continues after the pause") {
    skip(1h);
    CHECK(redirected.get().ok());
  }
  SUBCASE("and is cancelled with its request") {
    group.cancel();
    CHECK_THROWS_AS(redirected.get(), Cancelled);
    skip(1h);
  }
  CHECK(direct.get().ok());
}

TEST_CASE("a redirect that has expired in the queue is requested again") {
  LoopbackServer target({reply(403), reply(200)});
  LoopbackServer source({redirect_to(target.url())});
  const http::Client client;
  Throttle throttle({.limit = 2, .limit_per_key = 1});
  Gate gate;
  throttle.submit(gate.task(), {.key = http::origin_of(target.url())});
  CHECK(gate.has_seen(1));
  auto result = throttle.submit(client.send({.url = source.url(), .redirect_throttle = &throttle}));
  CHECK(eventually(
      [&] { return source.requests().size() == 1 && throttle.statistics().queued == 1; }));
  skip(10min);
  gate.let_through();
  CHECK(result.get().ok());
  CHECK(source.requests().size() == 2);
}

TEST_CASE("a repeated redirect obeys the source's Retry-After, and is not repeated again") {
  LoopbackServer target({reply(403)});
  LoopbackServer source(
      {redirect_to(target.url()), reply(429, "Retry-After: 3600\r\n"), redirect_to(target.url())});
  const TaskOptions source_options{.key = http::origin_of(source.url())};
  const TaskOptions target_options{.key = http::origin_of(target.url())};
  const http::Client client({.stall_timeout = 99h});
  Throttle throttle(
      {.limit = 4, .limit_per_key = 1, .retry = {.attempts = 1, .longest_delay = 2h}});
  Gate first_gate;
  Gate second_gate;
  throttle.submit(first_gate.task(), target_options);
  CHECK(first_gate.has_seen(1));
  auto result = throttle.submit(client.send({.url = source.url(), .redirect_throttle = &throttle}),
                                source_options);
  const auto wait_until_queued = [&](std::size_t source_count, std::size_t target_count,
                                     int in_flight) {
    return eventually([&] {
      return source.requests().size() == source_count && target.requests().size() == target_count &&
             throttle.statistics().queued == 1 && throttle.statistics().in_flight == in_flight;
    });
  };
  CHECK(wait_until_queued(1, 0, 1));
  CHECK(throttle.submit(client.get(source.url()), source_options).get().status == 429);
  skip(10min);
  first_gate.let_through();
  CHECK(wait_until_queued(2, 1, 0));

  throttle.submit(second_gate.task(), target_options);
  CHECK(second_gate.has_seen(1));
  skip(1h);
  CHECK(wait_until_queued(3, 1, 1));
  skip(10min);
  second_gate.let_through();
  CHECK(result.get().status == 403);
  CHECK(source.requests().size() == 3);
}
