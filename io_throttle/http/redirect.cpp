#include "redirect.hpp"

#include <algorithm>
#include <array>

#include "headers.hpp"
#include "url.hpp"

namespace minsalt::http {

bool is_redirect(const Response& response) {
  return std::ranges::contains(std::array{301, 302, 303, 307, 308}, response.status) &&
         !response.header("Location").value_or("").empty();
}

std::optional<Hop> make_redirect_hop(const Hop& source, const Response& response) {
  if (!is_redirect(response)) return std::nullopt;
  Hop target = source;
  Request& request = target.request;
  request.url = resolve_location(source.request.url, std::string(*response.header("Location")));
  if (response.status == 303 ? !is_safe(request.method)
                             : response.status < 303 && request.method == Method::post) {
    request.method = Method::get;
    request.body.clear();
    std::erase_if(request.headers, [](const Header& header) {
      return equals_ignoring_case(std::string_view(header.name).substr(0, 8), "Content-");
    });
  }
  if (origin_of(request.url) != origin_of(source.request.url)) {
    if (!is_safe(request.method)) return std::nullopt;  // The body may hold credentials too.
    std::erase_if(request.headers, is_origin_bound);
  }
  if (++target.redirect_count > kMaxRedirects) {
    throw Error("more than " + std::to_string(kMaxRedirects) + " redirects");
  }
  return target;
}

}  // namespace minsalt::http
