// Each format's declaration. formats.cpp lists them.
#pragma once

#include "minsalt/format.hpp"

namespace minsalt::detail {

Format make_search_format();
Format make_create2_format();
Format make_create3_format();
Format make_safe_format();
Format make_git_format();
Format make_nostr_format();
Format make_hashcash_format();
Format make_bitcoin_format();

}  // namespace minsalt::detail
