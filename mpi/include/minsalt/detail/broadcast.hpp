// Shared between minsalt's libraries. Not part of the API.
#pragma once

#include <mpi.h>

#include <string>

namespace [[gnu::visibility("default")]] minsalt {
namespace detail {

/// Rank 0's `text`, which is under 2 GiB, on every rank.
inline std::string broadcast(MPI_Comm ranks, std::string text) {
  auto size = static_cast<int>(text.size());
  MPI_Bcast(&size, 1, MPI_INT, 0, ranks);
  text.resize(static_cast<std::size_t>(size));
  MPI_Bcast(text.data(), size, MPI_BYTE, 0, ranks);
  return text;
}

}  // namespace detail
}  // namespace minsalt
