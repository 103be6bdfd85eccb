#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "models/hca/types.h"
#include "sim/layout.h"

// Who may invalidate which key, as Linux's iSER initiator and target decide it.
namespace hcasim::scenarios::iser {

// The private data of the connection request and of its reply.
struct CmHeader : sim::Layout<CmHeader, 4> {
  using no_zero_based_va = Byte<bool, 0, 7, 7>;
  using no_send_with_inv = Byte<bool, 0, 6, 6>;
};

// A request offers remote invalidation. A reply says whether it will be used.
CmHeader cm_header(bool remote_invalidation);

bool target_invalidates(ConstBytes request_data, bool has_memory_extensions);
// The initiator goes by the reply alone.
bool initiator_expects_invalidation(ConstBytes reply_data);

// What the initiator knows of the task that a response names.
struct TaskKey {
  bool exists = false;
  std::optional<hca::Key> registered;
};

enum class Verdict { accepted, not_negotiated, unknown_task, nothing_registered, wrong_key };

// Judges a response that invalidated `key`. Anything but `accepted` fails the connection.
Verdict check_remote_invalidation(bool negotiated, const TaskKey& task, hca::Key key);
std::string_view explain(Verdict verdict);

}  // namespace hcasim::scenarios::iser
