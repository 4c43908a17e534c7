#pragma once

#include <curl/curl.h>

namespace minsalt::http {

/// Whether the libcurl that is loaded, which may be newer than its header, precedes that version.
inline bool is_curl_older_than(unsigned major, unsigned minor) {
  static const unsigned version = curl_version_info(CURLVERSION_NOW)->version_num;
  return version < CURL_VERSION_BITS(major, minor, 0U);
}

}  // namespace minsalt::http
