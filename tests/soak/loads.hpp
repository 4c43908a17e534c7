// The kinds of work that the soak mixes. Each checks its own answers.
#pragma once

#include <doctest/doctest.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <minsalt/backends.hpp>
#include <minsalt/batch.hpp>
#include <minsalt/http.hpp>
#include <minsalt/search.hpp>
#include <minsalt/throttle.hpp>
#include <stop_token>
#include <vector>

#include "io_throttle/loopback_server.hpp"
#include "kernels/oracle.hpp"
#include "kernels/random_job.hpp"

namespace minsalt::test {

inline constexpr int kWidestThrottle = 8;

inline void search_on_any_back_end(RandomGenerator random) {
  const ValidJob job(random_job(random, 2000));
  RunOptions options{.threads = static_cast<unsigned>(1 + random.below(4)),
                     .grain = random.below(300)};
  if (const auto names = backends(); random.one_in(4)) {
    options.backend = names[random.below(names.size())];
  }
  CHECK(search(job, options).hits == oracle(job));
}

/// A search that has no end but the stop must still hold every hit below its watermark.
inline void stop_a_search(RandomGenerator random) {
  Job job{.message = make_template(random.bytes(20)), .zero_bits = 5, .count = kMaxCount};
  std::stop_source source;
  const SearchResult result = search(job, {.threads = static_cast<unsigned>(1 + random.below(4)),
                                           .grain = 1 + random.below(200),
                                           .stop = source.get_token(),
                                           .on_hits = [&](auto) { source.request_stop(); }});
  CHECK(result.status == Status::stopped);
  job.to = result.next.value_or(0) - 1;
  CHECK(result.hits == oracle(ValidJob(job)));
}

/// Every other batch is dropped with an endless row under way.
inline void run_a_batch(RandomGenerator random) {
  std::vector<std::vector<Hit>> expected;
  std::vector<std::vector<Hit>> delivered;
  const auto deliver = [&](std::span<const BatchResult> results) {
    for (const BatchResult& result : results) delivered.push_back(result.search.value().hits);
  };
  Batch batch({.threads = 3, .on_results = deliver});
  for (int row = 0; row < 4; ++row) {
    const Job job = random_job(random, 300);
    expected.push_back(oracle(ValidJob(job)));
    batch.push({job});
  }
  batch.wait();
  CHECK(delivered == expected);
  if (random.one_in(2)) {
    CHECK(batch.finish().complete);
  } else {
    batch.push({Job{.message = "{salt}", .zero_bits = 200}});
  }
}

inline Task<int> echo_after(int value, std::chrono::microseconds delay) {
  co_await sleep_for(delay);
  co_return value;
}

/// Blocking tasks, retried ones and coroutines, while the limit moves and the group may be
/// cancelled.
inline void resize_under_load(RandomGenerator random, Throttle& throttle) {
  const int cancel_at = static_cast<int>(random.below(200));
  constexpr int kTasks = 100;
  Group group(throttle);
  std::vector<Future<int>> futures;
  for (int task = 0; task < kTasks; ++task) {
    if (random.one_in(10)) throttle.set_limit(static_cast<int>(1 + random.below(kWidestThrottle)));
    if (task == cancel_at) group.cancel();
    if (random.one_in(2)) {
      futures.push_back(
          group.start(echo_after(task, std::chrono::microseconds(random.below(200)))));
    } else {
      futures.push_back(group.start([task, fails = random.one_in(5)] mutable {
        if (std::exchange(fails, false)) throw Retry("once");
        return task;
      }));
    }
  }
  for (int task = 0; Future<int>& future : futures) {
    try {
      CHECK(future.get() == task);
      CHECK(task < cancel_at);
    } catch (const Cancelled&) {
      CHECK(cancel_at < kTasks);
    }
    ++task;
  }
}

/// A server fails in every way, and then works. No failure may pass for the body.
inline void call_failing_servers(RandomGenerator random, Throttle& throttle,
                                 const http::Client& client) {
  using probes::Reply;
  const std::string body = random.bytes(1 + random.below(20'000));
  const Reply good = probes::reply(200, "", body);
  const std::string cut = good.bytes.substr(0, random.below(good.bytes.size()));
  const std::array replies{good,
                           probes::reply(503),
                           probes::reply(429),
                           probes::reply(302, "Location: /again\r\n"),
                           Reply{"not HTTP\r\n\r\n", Reply::Then::close},
                           Reply{cut, Reply::Then::reset},
                           Reply{good.bytes.substr(0, good.bytes.size() - 1), Reply::Then::close}};
  std::vector<Reply> script;
  std::generate_n(std::back_inserter(script), 10,
                  [&] { return replies[random.below(replies.size())]; });
  script.push_back(good);
  const probes::LoopbackServer flaky(script);
  const probes::LoopbackServer refusing({});
  const probes::LoopbackServer silent({Reply{}});

  Group impatient(throttle, {.timeout = std::chrono::microseconds(random.below(3000))});
  impatient.start(client.get(silent.url()));
  auto refused = throttle.submit(client.get(refusing.url()));
  std::vector<Future<http::Response>> calls;
  std::generate_n(std::back_inserter(calls), script.size(),
                  [&] { return throttle.submit(client.get(flaky.url())); });
  int bodies = 0;
  for (Future<http::Response>& call : calls) {
    try {
      const http::Response response = call.get();
      bodies += response.ok();
      CHECK((response.ok() ? response.body == body : response.status >= 429));
    } catch (const http::Error& error) {
      // This server always answers, so a stall is an event that the client has lost.
      CHECK_FALSE(std::string_view(error.what()).contains("stalled"));
    }
  }
  CHECK(bodies > 0);
  CHECK_THROWS_AS(refused.get(), http::Error);
  CHECK_THROWS_AS(impatient.wait(), TimedOut);
}

}  // namespace minsalt::test
