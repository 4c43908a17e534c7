#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <climits>
#include <minsalt/http.hpp>
#include <minsalt/throttle.hpp>
#include <system_error>

#include "minsalt/io_detail/attempt.hpp"
#include "minsalt/io_detail/clock.hpp"
#include "redirect.hpp"
#include "round_trip.hpp"
#include "url.hpp"

namespace minsalt::http {
namespace {

/// The shortest wait in a throttle's queue after which a redirect's target may have expired.
constexpr std::chrono::seconds kMinRedirectLifetime{5};

/// Whether the attempt failed in a way that is the server's or the network's, not the request's.
bool is_failed_attempt(const Exchange& exchange) {
  const int status = exchange.response.status;
  return exchange.failure != Failure::none || status == 408 || status == 429 || status >= 500;
}

/// Whether the status reports overload. Rate limiters such as nginx's send 503 without Retry-After.
bool is_overloaded(const Response& response) {
  return response.status == 429 || response.status == 503;
}

/// Whether the server has not processed the request. A 503 without Retry-After may come from a
/// gateway that has forwarded it.
bool is_unprocessed(const Response& response) {
  return response.status == 429 || (response.status == 503 && response.header("Retry-After"));
}

bool should_retry(const RetryConditions& conditions, const Request& request,
                  const Exchange& exchange) {
  if (exchange.failure == Failure::none) {
    return std::ranges::contains(conditions.statuses, exchange.response.status) &&
           (is_unprocessed(exchange.response) || is_idempotent(request)) && !exchange.response.ok();
  }
  const bool is_selected =
      (exchange.failure == Failure::connection && conditions.connection_error) ||
      (exchange.failure == Failure::stall && conditions.stall);
  const bool has_streamed = exchange.body_position && exchange.body_position->offset > 0;
  return is_selected && (is_idempotent(request) || !exchange.may_be_processed) &&
         (!has_streamed || request.on_body_start);
}

/// Sends the hop's request until a complete response is final, and throws Error if none is.
Task<Exchange> send_with_retries(Pool& pool, Hop& hop) {
  for (int attempt_count = 0;;) {
    Exchange exchange = co_await RoundTrip(pool, hop);
    if (exchange.cookies) hop.cookies = std::move(*exchange.cookies);
    if (exchange.failure == Failure::range_rejected) {
      hop.request.resume_position = {};
      continue;
    }
    if (exchange.body_position) hop.request.resume_position = *exchange.body_position;
    const bool is_retried = should_retry(pool.options.retry_on, hop.request, exchange);
    if (is_retried || is_failed_attempt(exchange)) {
      const Setback setback{.overloaded = is_overloaded(exchange.response),
                            .wait = exchange.retry_after};
      // With no attempt left, back_off only reports the failure to the throttle.
      if (co_await back_off(is_retried ? ++attempt_count : INT_MAX, setback) && is_retried)
        continue;
    }
    if (exchange.failure != Failure::none) throw Error(exchange.failure_message);
    co_return exchange;
  }
}

/// The state that all hops of one request share. They run one after another.
struct RedirectChain {
  Pool& pool;
  bool has_repeated_redirect = false;
};

Task<Response> follow_redirects(RedirectChain& chain, Hop hop);

/// Runs `task` in `throttle` under `key`, after a response to the running task.
Task<Response> continue_in_throttle(Throttle& throttle, std::string key, Task<Response> task) {
  // The response is evidence about this task's key, whatever happens under the other one.
  io_detail::report_attempt_success();
  const auto submit = [&](Group& group) -> Task<Response> {
    co_return co_await group.start(std::move(task), {.key = std::move(key)});
  };
  // The group passes a cancellation of this task on.
  co_return co_await with_group(throttle, submit);
}

/// The part of a redirect chain that starts at `target`, in a task that was queued at
/// `submit_time`.
Task<Response> follow_queued_redirect(RedirectChain& chain, Hop source, Hop target,
                                      io_detail::Time submit_time) {
  const bool may_have_expired = io_detail::now() - submit_time >= kMinRedirectLifetime;
  Response response = co_await follow_redirects(chain, std::move(target));
  const bool is_denied =
      std::ranges::contains(std::array{400, 401, 403, 404, 410}, response.status);
  if (!may_have_expired || !is_denied || !is_safe(source.request.method) ||
      std::exchange(chain.has_repeated_redirect, true)) {
    co_return response;
  }
  // A signed URL may have expired, so the source is asked for a new one.
  Throttle& throttle = *source.request.redirect_throttle;
  std::string key = origin_of(source.request.url);
  co_return co_await continue_in_throttle(throttle, std::move(key),
                                          follow_redirects(chain, std::move(source)));
}

Task<Response> follow_redirects(RedirectChain& chain, Hop hop) {
  while (true) {
    Exchange exchange = co_await send_with_retries(chain.pool, hop);
    std::optional<Hop> target = make_redirect_hop(hop, exchange.response);
    if (!target || exchange.retry_after > kMaxRedirectDelay) co_return std::move(exchange.response);
    if (exchange.retry_after.count() > 0) co_await sleep_for(exchange.retry_after);
    if (hop.request.redirect_throttle != nullptr &&
        origin_of(target->request.url) != origin_of(hop.request.url)) {
      Throttle& throttle = *hop.request.redirect_throttle;
      std::string key = origin_of(target->request.url);
      co_return co_await continue_in_throttle(
          throttle, std::move(key),
          follow_queued_redirect(chain, std::move(hop), std::move(*target), io_detail::now()));
    }
    hop = std::move(*target);
  }
}

Task<Response> perform(std::shared_ptr<Pool> pool, Request request) {
  for (const Header& header : request.headers) check(header);
  if (is_safe(request.method) && !request.body.empty()) {
    throw std::invalid_argument("a GET or HEAD has no body; set the method to post, put or patch");
  }
  if (request.resume_position.offset > 0) {
    check({"If-Range", request.resume_position.validator});
    if (!request.on_body_start)
      throw std::invalid_argument("resume_position requires on_body_start");
  }
  request.url = encode_url(std::move(request.url));
  RedirectChain chain{.pool = *pool};
  co_return co_await follow_redirects(chain, {.request = std::move(request)});
}

}  // namespace

Client::Client(const ClientOptions& options) {
  if (options.stall_timeout.count() <= 0 || (options.timeout && options.timeout->count() <= 0)) {
    throw std::invalid_argument("a time-out must be more than 0");
  }
  if (!options.ca_file.empty() && access(options.ca_file.c_str(), R_OK) != 0) {
    throw std::system_error(errno, std::generic_category(), "cannot read " + options.ca_file);
  }
  pool_ = std::make_shared<Pool>(options);
}

Task<Response> Client::send(Request request) const { return perform(pool_, std::move(request)); }

Task<Response> Client::get(std::string url) const { return send({.url = std::move(url)}); }

Task<Response> Client::post(std::string url, std::string body, std::string content_type) const {
  return send({.url = std::move(url),
               .method = Method::post,
               .headers = {{"Content-Type", std::move(content_type)}},
               .body = std::move(body)});
}

}  // namespace minsalt::http
