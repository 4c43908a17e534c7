#include <algorithm>
#include <cctype>

#include "http/session.hpp"

using namespace minsalt;
using namespace probes;

TEST_CASE("each method is sent by its name, also on a handle that has sent another") {
  using enum http::Method;
  const Reply head_reply{"HTTP/1.1 200 X\r\nContent-Length: 99999999999\r\n\r\n"};
  const Reply ok = reply(200, "", "ok");
  LoopbackServer server({ok, head_reply, ok, ok, ok, ok, ok});
  Session session;
  CHECK(session.send({.url = server.url(), .method = put, .body = "a"}).body == "ok");
  CHECK(session.send({.url = server.url(), .method = head}).ok());
  CHECK(session.send({.url = server.url(), .method = patch, .body = "b"}).body == "ok");
  CHECK(session.send({.url = server.url(), .method = delete_}).body == "ok");
  CHECK(session.post(server).body == "ok");
  CHECK(session.get(server).body == "ok");
  std::string summary;
  for (const std::string& request : server.requests())
    summary +=
        request.substr(0, request.find('/')) + request.substr(request.find("\r\n\r\n") + 4) + ';';
  CHECK(summary == "PUT a;HEAD ;PATCH b;DELETE ;POST secret;GET ;");
  CHECK(server.connections() == 1);
}

TEST_CASE("folded lines, interim responses and trailers are kept apart from the headers") {
  const http::Response response = Session().get(LoopbackServer(
      {{"HTTP/1.1 103 X\r\nX-Early: 1\r\n\r\n"
        "HTTP/1.1 200 X\r\nX-Folded: a\r\n b: c\r\nX-Empty:\r\nTransfer-Encoding: chunked\r\n\r\n"
        "2\r\nok\r\n0\r\nX-Trailer: 7\r\n\r\n"}}));
  CHECK(response.body == "ok");
  CHECK(response.headers.size() == 3);
  CHECK(response.header("X-Folded") == "a b: c");
  CHECK(response.header("X-Empty") == "");
  REQUIRE(response.trailers.size() == 1);
  CHECK(response.trailers[0].name == "X-Trailer");
  CHECK(response.trailers[0].value == "7");
}

TEST_CASE("a first header that starts with a blank does not affect other requests") {
  const Reply folded = reply(200, " a: b\r\n");
  const LoopbackServer server(
      {reply(200), folded, reply(200), {"HTTP/1.1 100 X\r\n\r\n" + folded.bytes}, reply(200)});
  Session session;
  CHECK(session.get(server).ok());
  for (int i = 0; i < 2; ++i) {
    session.start({.url = server.url()}).wait_for(1h);  // Newer versions of libcurl accept it.
    CHECK(session.get(server).headers.at(0).value == "0");
  }
}

TEST_CASE("a response with too many header lines is refused") {
  std::string headers;
  for (std::size_t i = 0; i < http::kMaxHeaderCount; ++i) headers += "X: y\r\n";
  CHECK_THROWS_AS(Session().get(LoopbackServer({reply(200, headers)})), http::TooLarge);
}

TEST_CASE("a URL and a Location are sent in ASCII") {
  LoopbackServer server({redirect_to("/é%20x y?q=ü"), reply(200)});
  const std::string port = server.host().substr(server.host().find(':'));
  const std::string url = "http://Bücher.localhost" + port + "/ä?ö";
  CHECK(http::origin_of(url) == "http://xn--bcher-kva.localhost" + port);
  CHECK(Session().send({.url = url}).ok());
  auto requests = server.requests();
  for (std::string& request : requests)
    std::ranges::transform(request, request.begin(),
                           [](unsigned char byte) { return std::tolower(byte); });
  CHECK(requests.at(0).starts_with("get /%c3%a4?%c3%b6 "));
  CHECK(requests.at(0).contains("host: xn--bcher-kva.localhost"));
  CHECK(requests.at(1).starts_with("get /%c3%a9%20x%20y?q=%c3%bc "));
}
