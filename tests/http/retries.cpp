#include "http/session.hpp"

using namespace minsalt;
using namespace probes;

namespace {

/// The first three bytes of a body of six.
Reply make_truncated_reply(const std::string& headers) {
  return {"HTTP/1.1 200 X\r\n" + headers + "Content-Length: 6\r\n\r\nabc", Then::close};
}

std::string download(const LoopbackServer& server) {
  std::string body;
  const http::Response response = Session().send(
      {.url = server.url(),
       .on_body = [&](std::string_view piece) { body += piece; },
       .on_body_start = [&](const http::BodyPosition& position) { body.resize(position.offset); }});
  CHECK(response.status == 200);
  CHECK(response.body_size == body.size());
  return body;
}

}  // namespace

TEST_CASE("PUT, DELETE and HEAD are retried, and PATCH is not") {
  using enum http::Method;
  for (const http::Method method : {put, delete_, head, patch}) {
    const LoopbackServer server({reply(500), reply(200)});
    CHECK(Session().send({.url = server.url(), .method = method}).ok() == (method != patch));
  }
}

TEST_CASE("the caller chooses the failures to retry") {
  Session session({.retry_on = {.statuses = {404}, .connection_error = false}});
  CHECK(session.get(LoopbackServer({reply(404), reply(500), reply(200)})).status == 500);
  CHECK_THROWS_AS(session.get(LoopbackServer({{"", Then::reset}, reply(200)})), http::Error);
}

TEST_CASE("the throttle counts failed responses, also those that are not retried") {
  Session session;
  session.get(LoopbackServer({reply(500)}));
  CHECK(session.throttle.statistics().failed_attempts == 3);
  session.post(LoopbackServer({reply(500)}));
  session.get(LoopbackServer({reply(404)}));
  CHECK(session.throttle.statistics().failed_attempts == 4);
}

TEST_CASE("a stall is retried") {
  LoopbackServer server({Reply{}, reply(200)});
  Session session({.stall_timeout = 1h});
  auto result = session.start({.url = server.url()});
  CHECK(eventually([&] { return server.requests().size() == 1; }));
  skip(1h);
  CHECK(result.get().ok());
}

TEST_CASE("a server may drop every reused connection") {
  std::vector<Reply> replies;
  for (int i = 0; i < 20; ++i) replies.append_range(std::array{reply(200), Reply{"", Then::close}});
  const LoopbackServer server(replies);
  Session session({.retry_on = {.connection_error = false}});
  for (int i = 0; i < 20; ++i) CHECK(session.get(server).ok());
}

TEST_CASE("a truncated body continues with a range request under a strong validator") {
  const std::string date = "Sat, 01 Jan 2000 00:00:00 GMT";
  for (const auto& [headers, validator] : std::vector<std::pair<std::string, std::string>>{
           {"ETag: \"1\"\r\n", "\"1\""},
           {"Last-Modified: " + date + "\r\nDate: Sat, 01 Jan 2000 00:00:01 GMT\r\n", date}}) {
    LoopbackServer server({make_truncated_reply(headers), reply(503),
                           reply(206, headers + "Content-Range: bytes 3-5/6\r\n", "def")});
    CHECK(download(server) == "abcdef");
    CHECK(server.requests().at(2).contains("Range: bytes=3-\r\nIf-Range: " + validator + "\r\n"));
  }
}

TEST_CASE("a truncated body starts over without a strong validator") {
  for (const char* headers : {"", "ETag: W/\"1\"\r\n", "ETag: \"1\"\r\nContent-Encoding: gzip\r\n",
                              "Last-Modified: Sat, 01 Jan 2000 00:00:00 GMT\r\nDate: Sat, 01 Jan "
                              "2000 00:00:00 GMT\r\n"}) {
    LoopbackServer server({make_truncated_reply(headers), reply(200, "", "ABCDEF")});
    CHECK(download(server) == "ABCDEF");
    CHECK_FALSE(server.requests().at(1).contains("Range"));
  }
}

TEST_CASE("a response that does not continue the body is never appended to it") {
  for (const Reply& second : {reply(200, "", "ABCDEF"), reply(416), reply(206, "", "def"),
                              reply(206, "ETag: \"2\"\r\nContent-Range: bytes 3-5/6\r\n", "def"),
                              reply(206, "Content-Range: bytes 2-5/6\r\n", "cdef"),
                              reply(206, "Content-Range: bytes 3-4/6\r\n", "de"),
                              reply(206, "Content-Range: bytes 3-6/7\r\n", "defg"),
                              reply(206, "Content-Range: bytes 3-5/6\r\n", "de")}) {
    CHECK(download(LoopbackServer({make_truncated_reply("ETag: \"1\"\r\n"), second,
                                   reply(200, "", "ABCDEF")})) == "ABCDEF");
  }
}
