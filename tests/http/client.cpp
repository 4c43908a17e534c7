#include "http/session.hpp"

using namespace minsalt;
using namespace probes;

TEST_CASE("GET and POST carry their bytes, on one reused connection") {
  const std::string binary("a\0b", 3);
  const std::string large(3 << 20, 'x');
  LoopbackServer server(
      {reply(200, "X-Answer:  42 \r\n", binary), reply(404, "", large), reply(204)});
  Session session;
  const http::Response got =
      session.send({.url = server.url() + "p?q=1", .headers = {{"X-Empty", ""}}});
  CHECK(got.body == binary);
  CHECK(got.header("x-answer") == "42");
  const http::Response posted =
      session.send({.url = server.url(), .method = http::Method::post, .body = large + binary});
  CHECK(posted.status == 404);
  CHECK(posted.body.size() == large.size());
  CHECK(session.get(server).ok());
  const auto requests = server.requests();
  CHECK(requests[0].starts_with("GET /p?q=1 "));
  CHECK(requests[0].contains("X-Empty:\r\n"));
  CHECK(requests[1].ends_with("\r\n\r\n" + large + binary));
  CHECK(requests[2].starts_with("GET / "));
  CHECK(server.connections() == 1);
}

TEST_CASE("many requests share no more connections than the limit") {
  LoopbackServer server({reply(200, "", "ok")});
  Session session;
  for (int i = 0; i < 200; ++i) session.start({.url = server.url()});
  session.throttle.drain();
  CHECK(session.throttle.statistics().succeeded == 200);
  CHECK(server.connections() <= 4);
}

TEST_CASE("connections outlast a pause between batches") {
  constexpr int kBatch = 24;
  LoopbackServer server({reply(200)});
  Session session;
  session.throttle.set_limit(kBatch);
  for (int batch = 0; batch < 20; ++batch) {
    for (int i = 0; i < kBatch; ++i) session.start({.url = server.url()});
    session.throttle.drain();
  }
  // Each of the two loops has its own.
  CHECK(server.connections() <= 2 * kBatch);
}

TEST_CASE("a broken exchange fails that one request with its cause") {
  Session session;
  const auto fails_with = [&](const std::vector<Reply>& replies, const char* cause) {
    const LoopbackServer server(replies);
    CHECK_THROWS_WITH_AS(session.get(server), doctest::Contains(cause), http::Error);
  };
  fails_with({}, "Connection refused");
  fails_with({{"", Then::reset}}, "reset by peer");
  fails_with({{"", Then::close}}, "Empty reply");
  fails_with({{"HTTP/1.1 200 X\r\nContent-Length: 9\r\n\r\nabc", Then::close}}, "cut off");
  fails_with({{"HTTP/1.1 200 X\r\nTransfer-Encoding: chunked\r\n\r\n3\r\nabc\r\n", Then::close}},
             "cut off");
  fails_with({{"HTTP/1.1 200 X\r\nX-Cut: of", Then::close}}, "cut off");
  CHECK(session.get(LoopbackServer({reply(200)})).ok());
}

TEST_CASE("a stalled request ends at a time-out or a cancellation") {
  LoopbackServer server({{"HTTP/1.1 200 X\r\nContent-Length: 9\r\n\r\nabc"}});
  std::atomic<bool> began = false;
  const auto stalled = [&](Session& session) {
    auto result = session.start({.url = server.url(), .on_body = [&](auto) { began = true; }});
    CHECK(eventually([&] { return began.load(); }));
    skip(59min);
    CHECK_FALSE(result.ready());
    return result;
  };
  SUBCASE("no byte moves") {
    Session session({.stall_timeout = 1h});
    auto result = stalled(session);
    skip(1min);
    CHECK_THROWS_WITH(result.get(), "stalled: nothing moved for 3600000 ms");
  }
  SUBCASE("it takes too long in all") {
    Session session({.stall_timeout = 9h, .timeout = 1h});
    auto result = stalled(session);
    skip(1min);
    CHECK_THROWS_WITH(result.get(), doctest::Contains("timed out"));
  }
  SUBCASE("it is cancelled") {
    Session session({.stall_timeout = 9h});
    auto result = stalled(session);
    session.throttle.cancel();
    CHECK_THROWS_AS(result.get(), Cancelled);
  }
}

TEST_CASE("every request ends once when a cancellation crosses their ends, on either loop") {
  const LoopbackServer server({reply(200, "", "ok")});
  const http::Client client;
  for (std::uint64_t round = 0; round < 20; ++round) {
    Throttle throttle(16);
    for (int i = 0; i < 100; ++i) throttle.submit(client.get(server.url()));
    CHECK(eventually([&] { return throttle.statistics().succeeded >= round; }));
    throttle.cancel();
    throttle.drain();
    CHECK(throttle.statistics().succeeded + throttle.statistics().cancelled == 100);
  }
}

TEST_CASE("many stalled requests all time out") {
  LoopbackServer server({Reply{}});
  Session session({.stall_timeout = 1h, .retry_on = {.stall = false}});
  session.throttle.set_limit(16);
  for (int i = 0; i < 16; ++i) session.start({.url = server.url()});
  CHECK(eventually([&] { return server.requests().size() == 16; }));
  skip(1h);
  session.throttle.drain();
  CHECK(session.throttle.statistics().failed == 16);
}

TEST_CASE("Retry-After is waited out without a slot") {
  for (const int status : {429, 503}) {
    LoopbackServer server({reply(status, "Retry-After: 3600\r\n"), reply(200)});
    Session session;
    auto result = session.start({.url = server.url(), .method = http::Method::post});
    CHECK(eventually([&] { return session.throttle.statistics().retries == 1; }));
    skip(59min);
    CHECK(session.throttle.statistics().in_flight == 0);
    CHECK(server.requests().size() == 1);
    skip(1min);
    CHECK(result.get().ok());
    CHECK(session.throttle.statistics().refusals == 1);
  }
}

TEST_CASE("a refusal is the response when attempts run out or the wait is too long") {
  Session session;
  LoopbackServer busy({reply(429)});
  CHECK(session.get(busy).status == 429);
  CHECK(busy.requests().size() == 3);
  for (const std::string wait : {"Fri, 01 Jan 2100 00:00:00 GMT", "99999999999999999"}) {
    LoopbackServer gone({reply(503, "Retry-After: " + wait + "\r\n")});
    CHECK(session.get(gone).status == 503);
    CHECK(gone.requests().size() == 1);
  }
}

TEST_CASE("a GET is retried, and a POST that may have been acted on only if it is idempotent") {
  for (const Reply& first :
       {Reply{"", Then::reset}, reply(408), reply(500), reply(502), reply(503)}) {
    Session session;
    CHECK(session.get(LoopbackServer({first, reply(200)})).ok());
    const LoopbackServer idempotent({first, reply(200)});
    CHECK(session.send({.url = idempotent.url(), .method = http::Method::post, .idempotent = true})
              .ok());
    LoopbackServer server({first, reply(200)});
    session.start({.url = server.url(), .method = http::Method::post}).wait_for(1h);
    CHECK(server.requests().size() == 1);
  }
}

TEST_CASE("429 and 503 count as refusals without Retry-After, and other errors do not") {
  for (const int status : {408, 429, 500, 502, 503, 504}) {
    CAPTURE(status);
    Session session;
    CHECK(session.get(LoopbackServer({reply(status), reply(200)})).ok());
    CHECK(session.throttle.statistics().refusals == (status == 429 || status == 503));
  }
}

TEST_CASE("a POST is not sent twice when a reused connection closes on it") {
  LoopbackServer server({reply(200), {"", Then::close}, reply(200)});
  Session session;
  session.get(server);
  CHECK_THROWS_WITH(session.post(server), "the connection closed with no answer to the POST");
  CHECK(server.requests().size() == 2);
}

TEST_CASE("a stream gets only the final body, and is never repeated") {
  Session session;
  std::string streamed;
  const auto stream = [&](const LoopbackServer& server) {
    return session.send({.url = server.url(), .on_body = [&](auto piece) { streamed += piece; }});
  };
  CHECK(stream(LoopbackServer({reply(429, "", "busy"), redirect_to("/x"), reply(200, "", "body")}))
            .body.empty());
  CHECK(streamed == "body");
  CHECK_THROWS(
      stream(LoopbackServer({{"HTTP/1.1 200 X\r\nContent-Length: 9\r\n\r\n+", Then::close}})));
  CHECK(streamed == "body+");
  const LoopbackServer server({reply(200, "", "body")});
  CHECK_THROWS_WITH(session.send({.url = server.url(), .on_body = [](auto) { failing("disk")(); }}),
                    "disk");
}

TEST_CASE("a response past a size limit is refused") {
  Session session;
  const LoopbackServer unannounced({{"HTTP/1.1 200 X\r\n\r\n123456", Then::close}});
  CHECK(session.send({.url = unannounced.url(), .max_bytes = 6}).body == "123456");
  CHECK_THROWS_AS(session.send({.url = unannounced.url(), .max_bytes = 5}), http::TooLarge);
  CHECK_THROWS_AS(
      session.get(LoopbackServer({{"HTTP/1.1 200 X\r\nContent-Length: 67108865\r\n\r\nx"}})),
      http::TooLarge);
  std::string headers;
  while (headers.size() <= http::kMaxHeaderBytes)
    headers += "X: " + std::string(1000, 'x') + "\r\n";
  CHECK_THROWS_AS(session.get(LoopbackServer({reply(200, headers)})), http::TooLarge);
}

TEST_CASE("credentials follow a redirect within their origin, and never to another") {
  for (const std::string scheme : {"http:", ""}) {
    LoopbackServer other({reply(200)});
    LoopbackServer home({redirect_to("/next"), redirect_to(scheme + "//" + other.host() + "/")});
    CHECK(Session()
              .send({.url = "http://me:pw@" + home.host() + "/",
                     .headers = {{"X-Api-Key", "secret"}, {"Cookie", "secret"}, {"Accept", "a/b"}}})
              .ok());
    CHECK(home.requests().at(1).contains("Authorization: Basic"));
    CHECK(home.requests().at(1).contains("X-Api-Key: secret"));
    CHECK_FALSE(other.requests().at(0).contains("Authorization"));
    CHECK_FALSE(other.requests().at(0).contains("secret"));
    CHECK(other.requests().at(0).contains("Accept: a/b"));
  }
}

TEST_CASE("a redirected POST becomes a GET, or keeps its body within its origin") {
  Session session;
  LoopbackServer other({reply(200)});
  LoopbackServer home(
      {redirect_to("/a", 307), redirect_to("/b", 303), reply(200), redirect_to(other.url(), 308)});
  CHECK(session.post(home).ok());
  CHECK(home.requests().at(1).starts_with("POST /a "));
  CHECK(home.requests().at(1).ends_with("secret"));
  CHECK(home.requests().at(2).starts_with("GET /b "));
  CHECK_FALSE(home.requests().at(2).contains("Content-"));
  CHECK(session.post(home).status == 308);
  CHECK(other.connections() == 0);
}

TEST_CASE("only http and https are fetched, through redirects too, and a loop of them ends") {
  Session session;
  LoopbackServer target({reply(200)});
  for (const std::string& url : {"ftp://" + target.host() + "/", std::string("file:///dev/null")}) {
    CHECK_THROWS_AS(session.send({.url = url}), std::invalid_argument);
    CHECK_THROWS_WITH(session.get(LoopbackServer({redirect_to(url)})),
                      doctest::Contains("http or https"));
  }
  CHECK(target.connections() == 0);
  CHECK_THROWS_WITH(session.get(LoopbackServer({redirect_to("/")})), "more than 20 redirects");
}

TEST_CASE("a bad URL or header is refused before anything is sent") {
  Session session;
  LoopbackServer server({reply(200)});
  const std::string url = server.url();
  for (const http::Request& request :
       std::vector<http::Request>{{.url = server.host()},
                                  {.url = url + "a b"},
                                  {.url = url + std::string(1, '\0')},
                                  {.url = url + std::string(http::kMaxUrlBytes, 'x')},
                                  {.url = "http://127.0.0.1:99999/"},
                                  {.url = url, .headers = {{"A", "b\r\nC: d"}}},
                                  {.url = url, .headers = {{"A: b\r\nC", "d"}}},
                                  {.url = url, .body = "in a GET"}}) {
    CHECK_THROWS_AS(session.send(request), std::invalid_argument);
  }
  CHECK(server.connections() == 0);
}

TEST_CASE("an origin is canonical, and credentials are masked in any URL") {
  CHECK(http::origin_of("HTTPS://me:pw@Example.TEST/a") == "https://example.test:443");
  CHECK(http::origin_of("no URL").empty());
  CHECK(http::without_credentials("https://me:pw@a.test/@x?y@z") == "https://***@a.test/@x?y@z");
  CHECK(http::without_credentials("https://a.test/@x") == "https://a.test/@x");
  CHECK(http::without_credentials("http://me:p/w@a.test/") == "http://***@a.test/");
  CHECK(http::without_credentials("me:pw@a.test/") == "***@a.test/");
}
