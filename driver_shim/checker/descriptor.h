#pragma once

#include <boost/container/small_vector.hpp>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "driver_shim/verbs/observations.h"

// WQEs and CQEs in terms that fit every card.
namespace hcasim::checker {

using verbs::QueueId;
using verbs::QueueKind;
using RawBytes = boost::container::small_vector<std::uint8_t, 64>;

// What a field says, so that a rule that knows no family can mark it.
enum class Role : std::uint8_t {
  other,
  opcode,
  signaled,
  solicited,
  fence,
  checksum,
  immediate,
  invalidate_key,
  remote_address,
  remote_key,
  compare,
  swap_or_add,
  destination_qpn,
  destination_qkey,
  destination_path,
  remote_srq,
  sge_address,
  sge_length,
  sge_key,
  inline_data,
  // Of a bind or a fast registration.
  new_key,
  region_key,
  range_address,
  range_length,
  rights,
  window_type,
  // Of a CQE, with `opcode`, `immediate` and `invalidate_key`.
  status,
  byte_count,
  qpn,
  wqe_index,
  source,
  flags,
};

struct Field {
  bool operator==(const Field&) const = default;

  std::string name;          // such as "ctrl.owner" or "data[1].lkey"
  std::uint32_t offset = 0;  // of its word, in bytes
  std::string value;
  Role role = Role::other;
  std::uint32_t entry = 0;  // which SGE
  bool wrong = false;
};
using Fields = std::vector<Field>;

// Each marks all that match as wrong.
Fields marked(Fields fields, std::string_view name);
Fields marked(Fields fields, Role role, std::optional<std::uint32_t> entry = {});
// One line for each, in columns.
std::string to_string(const Fields& fields);

// What a WQE tells the card to do.
struct Wqe {
  std::uint32_t slot = 0;  // of its start, within the ring
  RawBytes bytes;          // for Inspector::describe()
  // False if the inspector has reported that it makes no sense. It is then compared with nothing.
  bool readable = true;
  // Only the fields that the opcode uses count, and a receive has only `local`. Empty entries may
  // be left out. `signaled` includes QpSpec::signal_all. With `inline_data`, `local` is empty.
  verbs::SendRequest says;
  RawBytes inline_bytes;
  // What this WQE has no way to say, or says whatever the request does, as bit_of() each role.
  std::uint64_t unsaid = 0;
};
constexpr std::uint64_t bit_of(Role role) {
  return std::uint64_t{1} << static_cast<unsigned>(role);
}

// A CQE as the card wrote it.
struct Cqe {
  RawBytes bytes;
  // Whose WQE it completes. A QP's receive queue stands for its SRQ too; name an SRQ only for XRC.
  QueueId queue;
  std::optional<std::uint32_t> slot;  // as in Wqe. Without it, the queue's oldest request
  // What the verbs make of it, but for the id. Only the fields in `defined` are compared.
  verbs::WorkCompletion means;
  verbs::WcFields defined = 0;
  bool silent = false;  // it gives no completion, as with the mark of a resize
  // The provider draws a flush from it for the queue's later requests too, or nothing if there are
  // no requests at all.
  bool flushes_rest = false;
  // Or it draws exactly this many, for the requests that follow its own, and then frees it.
  std::uint32_t further_flushes = 0;

  // The checker fills in the rest.
  std::uint64_t ordinal = 0;  // among all the card's CQEs
  Time written_at{};
  bool drawn = false;  // with `flushes_rest`: it has given its first completion, or need give none
  bool overdue = false;  // a poll has been reported for missing it
};

}  // namespace hcasim::checker
