#pragma once

#include <mpi.h>

#include <deque>
#include <optional>
#include <string>

#include "message.hpp"
#include "minsalt/detail/workload.hpp"

namespace minsalt::mpi {

/// Messages on a communicator of its own, so that none meets the host program's. All ranks make
/// and destroy it together. They must have the same byte order.
class Channel {
 public:
  struct Envelope {
    int source = 0;
    Message message;
  };

  explicit Channel(MPI_Comm ranks);
  Channel(const Channel&) = delete;
  Channel& operator=(const Channel&) = delete;
  ~Channel();

  int rank() const { return rank_; }
  int size() const { return size_; }

  /// Rank 0 never waits here, so a rank that is slow or lost cannot hold it up.
  void send(int to, const Message& message);
  /// Does not wait for one.
  std::optional<Envelope> receive();
  /// This rank's index among those that see and select the same devices. All ranks call it
  /// together.
  detail::DeviceShare get_device_share(std::string selection) const;
  /// Rank 0's `text`, on every rank.
  std::string broadcast(std::string text);

 private:
  struct Sending {
    std::string bytes;
    MPI_Request request = MPI_REQUEST_NULL;
  };

  MPI_Comm ranks_ = MPI_COMM_NULL;
  int rank_ = 0;
  int size_ = 1;
  std::deque<Sending> sending_;
};

}  // namespace minsalt::mpi
