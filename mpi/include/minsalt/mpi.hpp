// One search on many machines.
#pragma once

#include <mpi.h>

#include <optional>

#include "minsalt/checkpoint.hpp"
#include "minsalt/search.hpp"

namespace [[gnu::visibility("default")]] minsalt {
namespace mpi {

/// As minsalt::search(), or search_with_checkpoint(), on all ranks of `ranks`. Each calls it with
/// the same job. It makes its MPI calls on the calling thread, and needs MPI_THREAD_FUNNELED.
///
/// Rank 0 gets the result, and the others get nothing. A failure on any rank, a different job too,
/// ends the search and is thrown on rank 0 alone. So is an exception from the filter that a plain
/// loop would have met; from another rank it arrives as a std::runtime_error with the same text.
///
/// Each rank has its own `threads`, `grain`, `strategy`, `backend` and `devices`, and ranks that
/// share a machine and a `devices` value split them. A stop request on any rank stops all. The
/// deadline, the callbacks and the checkpoint are rank 0's.
std::optional<SearchResult> search(MPI_Comm ranks, const Job& job, const RunOptions& options = {},
                                   const std::optional<CheckpointOptions>& checkpoint = {});

/// The same for minsalt::find() and find_with_checkpoint(). Ranks compare their jobs by range,
/// count and `name`, and rank 0 evaluates each match again.
std::optional<FindResult> find(MPI_Comm ranks, const FindJob& job, const RunOptions& options = {},
                               const std::optional<CheckpointOptions>& checkpoint = {});

}  // namespace mpi
}  // namespace minsalt
