#include "url.hpp"

#include <curl/curl.h>

#include <algorithm>
#include <cctype>
#include <clocale>
#include <minsalt/http.hpp>

namespace minsalt::http {
namespace {

class ParsedUrl {
 public:
  explicit ParsedUrl(const std::string& url, unsigned flags = 0) { set(CURLUPART_URL, url, flags); }

  /// The result of the first call to libcurl that failed.
  CURLUcode get_error() const { return error_; }

  void set(CURLUPart part, const std::string& text, unsigned flags = 0) {
    record(curl_url_set(parts_.get(), part, text.c_str(), flags));
  }

  /// Empty if the URL has no such part.
  std::string get(CURLUPart part, unsigned flags = 0) {
    char* text = nullptr;
    const CURLUcode code = curl_url_get(parts_.get(), part, &text, flags);
    const std::unique_ptr<char, decltype(&curl_free)> owner(text, curl_free);
    if (part == CURLUPART_URL || part == CURLUPART_HOST) record(code);
    return text != nullptr ? text : "";
  }

  /// The URL or the host, with the host in Punycode.
  std::string get_ascii(CURLUPart part) {
    // libcurl decodes a host name in the calling thread's locale.
    static const locale_t utf8_locale = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
    const locale_t previous_locale = uselocale(utf8_locale);
    const std::unique_ptr<std::remove_pointer_t<locale_t>, decltype(&uselocale)> restore(
        previous_locale, uselocale);
    return get(part, CURLU_PUNYCODE);
  }

  std::string get_origin() {
    std::string origin = get(CURLUPART_SCHEME) + "://" + get_ascii(CURLUPART_HOST) + ":" +
                         get(CURLUPART_PORT, CURLU_DEFAULT_PORT);
    for (char& letter : origin)
      letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
    return origin;
  }

 private:
  void record(CURLUcode code) {
    if (error_ == CURLUE_OK) error_ = code;
  }

  std::unique_ptr<CURLU, decltype(&curl_url_cleanup)> parts_{curl_url(), curl_url_cleanup};
  CURLUcode error_ = CURLUE_OK;
};

bool starts_with_scheme(const std::string& url) {
  return curl_strnequal(url.c_str(), "http://", 7) || is_https(url);
}

std::string format_url_error(CURLUcode code) {
  return std::string("the URL is not valid: ") +
         curl_url_strerror(code == CURLUE_OK ? CURLUE_BAD_HOSTNAME : code);
}

}  // namespace

bool is_https(const std::string& url) { return curl_strnequal(url.c_str(), "https://", 8) != 0; }

std::string encode_url(std::string url) {
  if (url.size() > kMaxUrlBytes) {
    throw std::invalid_argument("the URL is longer than " + std::to_string(kMaxUrlBytes) +
                                " bytes");
  }
  if (!starts_with_scheme(url)) {
    throw std::invalid_argument("the URL does not start with http:// or https://");
  }
  if (std::ranges::any_of(url, [](unsigned char byte) { return byte <= ' '; })) {
    throw std::invalid_argument(
        "the URL contains a space or a control character; write a space as %20");
  }
  if (std::ranges::all_of(url, [](unsigned char byte) { return byte < 0x80; })) return url;
  ParsedUrl parsed(url, CURLU_URLENCODE);
  url = parsed.get_ascii(CURLUPART_URL);
  if (parsed.get_error() != CURLUE_OK)
    throw std::invalid_argument(format_url_error(parsed.get_error()));
  return url;
}

std::string resolve_location(const std::string& base_url, const std::string& location) {
  ParsedUrl base(base_url);
  ParsedUrl target(base_url);
  target.set(CURLUPART_URL, location, CURLU_URLENCODE | CURLU_ALLOW_SPACE);
  if (target.get_origin() == base.get_origin() && target.get(CURLUPART_USER).empty()) {
    for (const CURLUPart part : {CURLUPART_USER, CURLUPART_PASSWORD}) {
      if (const std::string text = base.get(part); !text.empty()) target.set(part, text);
    }
  }
  std::string url = target.get_ascii(CURLUPART_URL);
  if (target.get_error() != CURLUE_OK || !starts_with_scheme(url) || url.size() > kMaxUrlBytes) {
    throw Error("redirected to something other than a valid http or https URL");
  }
  return url;
}

std::string describe_invalid_url(const std::string& url) {
  return format_url_error(ParsedUrl(url).get_error());
}

std::string origin_of(const std::string& url) {
  ParsedUrl parsed(url);
  std::string origin = parsed.get_origin();
  return parsed.get_error() == CURLUE_OK && starts_with_scheme(url) ? origin : "";
}

std::string without_credentials(std::string url) {
  if (!url.contains('@')) return url;
  const ParsedUrl parsed(url);
  const bool valid = parsed.get_error() == CURLUE_OK && starts_with_scheme(url);
  const std::size_t scheme_end = url.find("://");
  const std::size_t start =
      scheme_end < url.find('@') ? url.find_first_not_of('/', scheme_end + 1) : 0;
  // In a URL that does not parse, a password may hold any character.
  const std::size_t at =
      url.rfind('@', valid ? url.find_first_of("/?#", start) : std::string::npos);
  if (at != std::string::npos) url.replace(start, at - start, "***");
  return url;
}

}  // namespace minsalt::http
