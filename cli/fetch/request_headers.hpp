#pragma once

#include <minsalt/http.hpp>
#include <string>
#include <vector>

#include "command.hpp"

namespace minsalt::cli {

/// The headers of --header and --header-file, and the origins that get each.
class RequestHeaders {
 public:
  /// Throws std::invalid_argument, without a header's value, and std::system_error.
  explicit RequestHeaders(const OptionValues& arguments);

  /// The headers for a URL of `origin`. Call it in the list's order, on one thread. The first time
  /// that it withholds one, it says so on stderr.
  const std::vector<http::Header>& select(const std::string& origin);

 private:
  void read_header_file(const std::string& path);

  std::vector<http::Header> all_headers_;
  std::vector<http::Header> public_headers_;
  std::vector<std::string> trusted_origins_;
  bool trusts_all_origins_ = false;
  bool has_warned_ = false;
};

}  // namespace minsalt::cli
