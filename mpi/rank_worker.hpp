// The part of every rank but 0.
#pragma once

#include <deque>
#include <exception>
#include <functional>
#include <future>
#include <stop_token>
#include <string>
#include <thread>
#include <utility>
#include <vector>

#include "channel.hpp"
#include "minsalt/detail/ordered_search.hpp"

namespace minsalt::mpi {

/// Never empty.
inline std::string describe_error(const std::exception_ptr& error) {
  try {
    std::rethrow_exception(error);
  } catch (const std::exception& exception) {
    return *exception.what() != '\0' ? exception.what() : "an exception with no message";
  } catch (...) {
    return "an exception that is not a std::exception";
  }
}

/// Searches one assigned range with this machine's workers, and returns the messages for rank 0.
template <class Match>
std::vector<Message> scan_assignment(const detail::Workload<Match>& workload, RunOptions options,
                                     const Message& assignment) {
  std::vector<Message> messages;
  options.on_warning = [&](std::string_view text) {
    messages.push_back({{MessageKind::warning}, {}, std::string(text)});
  };
  const Range range = assignment.header.range;
  detail::OrderedSearch<Match> search(
      workload,
      {range, assignment.header.count, workload.goal.is_minimizing,
       assignment.positions.empty() ? std::nullopt : workload.evaluate(assignment.positions[0])},
      options);
  search.run_local_workers();
  const auto [status, matches, end, error, run_error] = search.finish();
  if (run_error) messages.push_back({{MessageKind::retirement}});
  std::uint64_t cpu_count = 0;
  for (const DeviceUsage& device : end.devices) {
    if (device.id == "cpu") {
      cpu_count = device.hashes;
    } else {
      messages.push_back({{MessageKind::device_usage, {}, 0, device.hashes}, {}, device.id});
    }
  }
  // The subtraction wraps to the right count where `next` is past 2^64-1.
  Message& report = messages.emplace_back(Message::Header{
      MessageKind::report, range, end.next.value_or(0) - range.from, cpu_count, end.seconds});
  for (const Match& match : matches) {
    report.positions.push_back(detail::MatchTraits<Match>::get_position(match));
  }
  if (error) report.text = describe_error(error);
  return messages;
}

/// Scans rank 0's assignments in order until its shutdown message, and sets `is_shut_down`. They
/// run on another thread, which leaves this one free for MPI.
template <class Match>
void serve_assignments(Channel& channel, const detail::Workload<Match>& workload,
                       const RunOptions& options, bool& is_shut_down) {
  std::stop_source stop;
  const RunOptions range_options{options.threads == 0 ? usable_cores() : options.threads,
                                 options.grain, options.strategy, options.backend,
                                 stop.get_token()};
  const auto start_time = detail::Clock::now();
  std::deque<Message> assignments;
  std::future<std::vector<Message>> scan;
  while (!is_shut_down || scan.valid()) {
    while (auto envelope = channel.receive()) {
      is_shut_down = envelope->message.header.kind == MessageKind::shutdown;
      assignments.push_back(std::move(envelope->message));
    }
    if (is_shut_down) stop.request_stop();
    if (options.stop.stop_requested() && stop.request_stop())
      channel.send(0, {{MessageKind::stop}});
    if (!scan.valid() && !assignments.empty() && !stop.stop_requested()) {
      scan = std::async(std::launch::async, scan_assignment<Match>, std::cref(workload),
                        range_options, std::move(assignments.front()));
      assignments.pop_front();
    }
    const auto timeout = get_poll_interval(detail::Clock::now() - start_time);
    if (!scan.valid()) {
      if (!is_shut_down) std::this_thread::sleep_for(timeout);
    } else if (scan.wait_for(timeout) == std::future_status::ready) {
      for (const Message& message : scan.get()) channel.send(0, message);
    }
  }
}

}  // namespace minsalt::mpi
