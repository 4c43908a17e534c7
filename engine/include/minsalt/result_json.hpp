#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "minsalt/search.hpp"

namespace [[gnu::visibility("default")]] minsalt {

/// Keys and their text values.
using JsonFields = std::vector<std::pair<std::string, std::string>>;

/// `salt_hex`, the salt's bytes as `job` hashes them, and for a text encoding `salt_text`, those
/// bytes as text. Throws as ValidJob::encode_salt() does.
JsonFields get_salt_fields(const ValidJob& job, const Hit& hit);

/// `pattern`, the first of the job's patterns that `hit` matches, and `zero_bytes`, their number,
/// if the job has a condition or a score on those.
JsonFields get_condition_fields(const ValidJob& job, const Hit& hit);

/// The result as the one-line JSON object that the command line prints, without a line end.
/// `fields` come first in it, and `hit_fields` can add to each hit. Bytes that are not UTF-8
/// become U+FFFD.
std::string to_json(const SearchResult& result, const JsonFields& fields = {},
                    const std::function<JsonFields(const Hit&)>& hit_fields = {});

/// Writes the object of to_json() piece by piece, in memory that does not grow with the number of
/// hits. Call write_hits() from RunOptions::on_hits, and then one of the two finish functions. Once
/// the hits exceed 1 MiB they are written before the status is known, so `hits` is the first key.
/// One thread at a time may use a writer.
class JsonResultWriter {
 public:
  /// `sink` receives the text in order. Its exceptions reach the caller.
  explicit JsonResultWriter(std::function<void(std::string_view)> sink,
                            std::function<JsonFields(const Hit&)> hit_fields = {});

  void write_hits(std::span<const Hit> hits);
  /// Ends the object with `fields` and every member of `result` but its hits.
  void finish(const SearchResult& result, const JsonFields& fields = {});
  /// Ends the object with the status "error", and `message` under the key "error".
  void finish_with_error(std::string_view message);

 private:
  void write_ending(const std::string& leading_members, const std::string& trailing_members);

  std::function<void(std::string_view)> sink_;
  std::function<JsonFields(const Hit&)> hit_fields_;
  std::string buffered_hits_;
  bool has_hits_ = false;
  bool streaming_ = false;
};

}  // namespace minsalt
