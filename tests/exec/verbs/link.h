// Two connected endpoints, and whole exchanges between them with their results checked.
#pragma once

#include <optional>

#include "tests/exec/verbs/call.h"

namespace hcasim::test {

constexpr unsigned may_read = IBV_ACCESS_REMOTE_READ;
constexpr unsigned may_write = IBV_ACCESS_REMOTE_WRITE;
constexpr unsigned may_atomic = IBV_ACCESS_REMOTE_ATOMIC;

// The fixture of every case. Requests go from the client to the server's memory.
struct Hosts {
  Host client{0};
  Host server{1};
};

// The exchanges overwrite the start of the requester's memory.
struct Link {
  explicit Link(Hosts& hosts, const QpSettings& settings = {});

  void send(const Slice& destination);
  void write(const Remote& destination);
  void read(const Remote& source);
  void fetch_add(const Remote& word, std::uint64_t addend);
  void compare_swap(const Remote& word, std::uint64_t compare, std::uint64_t swap);

  // The request ends in one of these ways, changes no memory, and stops the requester.
  void fails(const Request& request, const Statuses& allowed);
  // The responder refuses the key, which stops both ends.
  void is_denied(ibv_wr_opcode opcode, const Remote& remote);

  std::optional<Call> call;  // on iWARP; ending it would flush the endpoints, so it outlasts them
  Endpoint requester;
  Endpoint responder;

 private:
  void atomic(const Request& request, ibv_wc_opcode opcode, const Slice& word, std::uint64_t after);
};

}  // namespace hcasim::test
