// Proof of work for Nostr events (NIP-13).
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "minsalt/job.hpp"

namespace [[gnu::visibility("default")]] minsalt {

inline constexpr std::size_t kMaxEventBytes = std::size_t{4} << 20;
/// The event itself is the first level, and a tag is the third.
inline constexpr unsigned kMaxEventNesting = 64;

/// An event that lacks its nonce. Any thread may use one.
class NostrEvent {
 public:
  /// `json` is an object with `pubkey`, `created_at`, `kind`, `content` and, if it has any, `tags`.
  /// Its id is to start with `bits` zero bits. Throws std::invalid_argument, with one line that
  /// names the cause.
  NostrEvent(std::string_view json, unsigned bits);

  /// A hit's salt is the nonce, and its digest is the event's id.
  const Job& job() const { return job_; }

  /// The mined event, as one line of ASCII without a line end. It has the new `id` and no `sig`.
  /// Its last tag is ["nonce","SALT","BITS"], in place of any nonce tag that it had.
  std::string json(const Hit& hit) const;

 private:
  // The mined event's text before and after the nonce, without its id.
  std::string before_;
  std::string after_;
  Job job_;
};

}  // namespace minsalt
