#pragma once

#include <map>
#include <vector>

#include "driver_shim/hosting/observed_memory.h"

// The structures of libibverbs, read from a program's memory. Any pointer may be a bad one.
namespace hcasim::hosting::tap {

using AddressHandles = std::map<std::uint64_t, verbs::Path>;  // by the address of the ibv_ah

template <typename Request>
struct RequestList {
  std::vector<Request> requests;
  std::optional<std::size_t> bad_request;
  bool knows_destinations = true;
};

// `bad` is the pointer that the provider gave back. Only a UD QP has `handles`.
RequestList<verbs::SendRequest> read_sends(const ObservedMemory& memory, std::uint64_t first,
                                           std::uint64_t bad, const AddressHandles* handles);
RequestList<verbs::ReceiveRequest> read_receives(const ObservedMemory& memory, std::uint64_t first,
                                                 std::uint64_t bad);

std::vector<verbs::WorkCompletion> read_completions(const ObservedMemory& memory,
                                                    std::uint64_t array, std::size_t count);
// What a program can read from an extended CQ that was made with these flags.
verbs::WcFields readable_fields(std::uint64_t wc_flags);

verbs::Path read_path(const ObservedMemory& memory, std::uint64_t attributes);

}  // namespace hcasim::hosting::tap
