#include "scenarios/engine/perftest/loops.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <boost/endian/conversion.hpp>
#include <vector>

#include "models/host/host.h"
#include "scenarios/engine/system.h"

namespace hcasim::scenarios::perftest {
namespace {

// The most completions that a bandwidth test takes before it posts again.
constexpr int poll_batch = 16;

bool is_signaled(const PerftestSettings& settings, std::uint64_t number) {
  return (number + 1) % settings.cq_moderation == 0 || number + 1 == settings.iterations;
}

void post_and_complete(Program& program, std::uint64_t number, bool signaled = true) {
  program.post(std::array{program.request(number, signaled)});
  if (signaled) program.await_send();
}

template <typename Ping, typename AwaitPing>
sim::Distribution ping_pong(std::uint64_t iterations, Turn turn, Ping ping, AwaitPing await_ping) {
  sim::Distribution half_round_trips;
  for (std::uint64_t number = 0; number < iterations; ++number) {
    const Time began = sim::now();
    if (turn == Turn::second) await_ping(number);
    ping(number);
    if (turn == Turn::first) await_ping(number);
    half_round_trips.add((sim::now() - began) / 2);
  }
  return half_round_trips;
}

// Spins on a byte of memory, without simulating each turn of the loop.
class PolledByte {
 public:
  PolledByte(Program& program, host::VirtualAddress address)
      : program_{program}, address_{address} {
    program.memory().watch(address, 1, written_);
  }
  PolledByte(const PolledByte&) = delete;
  PolledByte& operator=(const PolledByte&) = delete;
  ~PolledByte() { program_.memory().unwatch(address_, 1, written_); }

  void await(std::uint8_t value) {
    written_.wait_for("its peer's write", [&] {
      std::uint8_t byte = 0;
      program_.memory().read(address_, {&byte, 1});
      return byte == value;
    });
    sim::sleep_for(program_.poll_cost());
  }

 private:
  Program& program_;
  host::VirtualAddress address_;
  sim::Signal written_;
};

std::uint64_t read_word(const Program& program, host::VirtualAddress address) {
  std::array<std::uint8_t, 8> word{};
  program.memory().read(address, word);
  return boost::endian::load_little_u64(word.data());
}

// Each returns what the one before it left. The server's memory is no witness: the new value may
// still be on its way there when the client sees the completion.
void check_atomic(const Program& client, std::uint64_t first_value, std::uint64_t number) {
  const std::uint64_t returned = read_word(client, client.sink(number));
  const std::uint64_t expected = first_value + number / client.slots();
  if (returned == expected) return;
  throw Failure{fmt::format("atomic {} returned {:#x}, not {:#x}", number + 1, returned, expected)};
}

}  // namespace

// The last byte of a message counts the exchanges, and tells the receiver that it has arrived.
sim::Distribution ping_pong_by_write(Program& program, Turn turn) {
  const std::uint64_t last = program.settings().size - 1;
  const auto stamp_of = [](std::uint64_t number) { return static_cast<std::uint8_t>(number + 1); };
  PolledByte arrival{program, program.sink() + last};
  return ping_pong(
      program.settings().iterations, turn,
      [&](std::uint64_t number) {
        program.memory().fill(program.source() + last, 1, stamp_of(number));
        post_and_complete(program, number);
      },
      [&](std::uint64_t number) { arrival.await(stamp_of(number)); });
}

sim::Distribution ping_pong_by_send(Program& program, Turn turn) {
  return ping_pong(
      program.settings().iterations, turn,
      [&](std::uint64_t number) {
        post_and_complete(program, number, is_signaled(program.settings(), number));
      },
      [&](std::uint64_t /*number*/) {
        program.await_receive();
        program.post_receives();
      });
}

sim::Distribution fetch_one_at_a_time(Program& client) {
  const bool is_atomic = client.settings().test == PerftestKind::atomic_lat;
  const std::uint64_t first_value = read_word(client.peer(), client.peer().source());
  sim::Distribution round_trips;
  for (std::uint64_t number = 0; number < client.settings().iterations; ++number) {
    const Time began = sim::now();
    post_and_complete(client, number);
    if (is_atomic) check_atomic(client, first_value, number);
    round_trips.add(sim::now() - began);
  }
  return round_trips;
}

Time stream(Program& client) {
  const PerftestSettings& settings = client.settings();
  const Time began = sim::now();
  std::vector<verbs::SendRequest> list;
  std::uint64_t posted = 0;
  std::uint64_t completed = 0;
  while (completed < settings.iterations) {
    const std::uint64_t end = std::min(posted + settings.post_list, settings.iterations);
    if (posted < end && end - completed <= settings.tx_depth) {
      for (list.clear(); posted < end; ++posted) {
        list.push_back(client.request(posted, is_signaled(settings, posted)));
      }
      // Or the queue could fill with lists that have no completion to come.
      if (settings.post_list > 1) list.back().signaled = true;
      client.post(list);
      continue;
    }
    completed = client.await_send() + 1;
    for (int taken = 1; taken < poll_batch; ++taken) {
      const std::optional<std::uint64_t> number = client.poll_send();
      if (!number) break;
      completed = *number + 1;
    }
  }
  return sim::now() - began;
}

// The last atomic on each word shows that every one before it counted once.
Time stream_atomics(Program& client) {
  const std::uint64_t iterations = client.settings().iterations;
  const std::uint64_t first_checked = iterations - std::min(iterations, client.slots());
  std::vector<std::uint64_t> first_values;
  for (std::uint64_t number = first_checked; number < iterations; ++number) {
    first_values.push_back(read_word(client.peer(), client.peer().source(number)));
  }
  const Time elapsed = stream(client);
  for (std::uint64_t number = first_checked; number < iterations; ++number) {
    check_atomic(client, first_values[number - first_checked], number);
  }
  return elapsed;
}

void receive_stream(Program& server) {
  for (std::uint64_t number = 0; number < server.settings().iterations; ++number) {
    server.await_receive();
    server.post_receives();
  }
}

}  // namespace hcasim::scenarios::perftest
