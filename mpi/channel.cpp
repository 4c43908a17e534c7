#include "channel.hpp"

#include <climits>
#include <cstdlib>
#include <utility>

#include "minsalt/detail/broadcast.hpp"

namespace minsalt::mpi {
namespace {

// The header, the number of positions, the positions, and the text.
std::string encode_message(const Message& message) {
  std::string bytes;
  const auto append = [&](const auto& value) {
    bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
  };
  append(message.header);
  append(message.positions.size());
  std::ranges::for_each(message.positions, append);
  return bytes + message.text;
}

Message decode_message(std::string_view bytes) {
  const auto read = [&](auto& value) {
    bytes.remove_prefix(bytes.copy(reinterpret_cast<char*>(&value), sizeof value));
  };
  Message message;
  std::size_t position_count = 0;
  read(message.header);
  read(position_count);
  message.positions.resize(position_count);
  std::ranges::for_each(message.positions, read);
  message.text = bytes;
  return message;
}

}  // namespace

Channel::Channel(MPI_Comm ranks) {
  MPI_Comm_dup(ranks, &ranks_);
  // No call here checks its result, so a failed one must not return.
  MPI_Comm_set_errhandler(ranks_, MPI_ERRORS_ARE_FATAL);
  MPI_Comm_rank(ranks_, &rank_);
  MPI_Comm_size(ranks_, &size_);
}

Channel::~Channel() {
  for (Sending& sending : sending_) MPI_Wait(&sending.request, MPI_STATUS_IGNORE);
  MPI_Comm_free(&ranks_);
}

void Channel::send(int to, const Message& message) {
  std::string bytes = encode_message(message);
  const auto size = static_cast<int>(bytes.size());
  if (rank_ != 0) {
    MPI_Send(bytes.data(), size, MPI_BYTE, to, 0, ranks_);
    return;
  }
  for (int sent = 1; sent != 0 && !sending_.empty();) {
    MPI_Test(&sending_.front().request, &sent, MPI_STATUS_IGNORE);
    if (sent != 0) sending_.pop_front();
  }
  Sending& sending = sending_.emplace_back(std::move(bytes));
  MPI_Isend(sending.bytes.data(), size, MPI_BYTE, to, 0, ranks_, &sending.request);
}

std::optional<Channel::Envelope> Channel::receive() {
  int arrived = 0;
  MPI_Status status;
  // A probe that finds nothing makes Open MPI look at the network, and the next sees what came.
  for (int probe = 0; probe < 2 && arrived == 0; ++probe) {
    MPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, ranks_, &arrived, &status);
  }
  if (arrived == 0) return std::nullopt;
  int size = 0;
  MPI_Get_count(&status, MPI_BYTE, &size);
  std::string bytes(static_cast<std::size_t>(size), '\0');
  MPI_Recv(bytes.data(), size, MPI_BYTE, status.MPI_SOURCE, status.MPI_TAG, ranks_,
           MPI_STATUS_IGNORE);
  return Envelope{status.MPI_SOURCE, decode_message(bytes)};
}

detail::DeviceShare Channel::get_device_share(std::string selection) const {
  // A job scheduler may have given each of a machine's ranks its own devices already.
  for (const char* name : {"CUDA_VISIBLE_DEVICES", "ROCR_VISIBLE_DEVICES", "ZE_AFFINITY_MASK"}) {
    const char* value = std::getenv(name);  // NOLINT(concurrency-mt-unsafe)
    selection.append(";").append(value != nullptr ? value : "");
  }
  const auto color = static_cast<int>(std::hash<std::string>{}(selection) % INT_MAX);
  MPI_Comm machine = MPI_COMM_NULL;
  MPI_Comm sharing = MPI_COMM_NULL;
  MPI_Comm_split_type(ranks_, MPI_COMM_TYPE_SHARED, rank_, MPI_INFO_NULL, &machine);
  MPI_Comm_split(machine, color, rank_, &sharing);
  int index = 0;
  int count = 1;
  MPI_Comm_rank(sharing, &index);
  MPI_Comm_size(sharing, &count);
  MPI_Comm_free(&sharing);
  MPI_Comm_free(&machine);
  return {static_cast<unsigned>(index), static_cast<unsigned>(count)};
}

std::string Channel::broadcast(std::string text) {
  return detail::broadcast(ranks_, std::move(text));
}

}  // namespace minsalt::mpi
