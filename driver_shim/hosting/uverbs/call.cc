#include "driver_shim/hosting/uverbs/call.h"

#include <rdma/ib_user_verbs.h>

namespace hcasim::hosting::uverbs {

Result<Call> Call::parse(Caller& caller, ConstBytes command, Sizes least) {
  Call call{caller};
  const bool extended =
      (from_bytes<ib_uverbs_cmd_hdr>(command).command & IB_USER_VERBS_CMD_FLAG_EXTENDED) != 0;
  Errno outcome =
      extended ? call.split_extended(command, least) : call.split_ordinary(command, least);
  if (outcome == Errno::ok) outcome = call.probe_reply();
  if (outcome != Errno::ok) return outcome;
  return call;
}

// The header counts 4-byte words, its own among them. Whatever goes past the core's structures is
// the provider's.
Errno Call::split_ordinary(ConstBytes command, Sizes least) {
  const auto header = from_bytes<ib_uverbs_cmd_hdr>(command);
  const ConstBytes body = command.subspan(sizeof header);
  const std::size_t room = header.out_words * 4UL;
  if (header.in_words * 4UL != command.size()) return Errno::einval;
  if (body.size() < least.request || room < least.reply) return Errno::enospc;
  request_ = body.first(least.request);
  provider_.request = body.subspan(least.request);
  if (least.reply == 0) return Errno::ok;
  reply_address_ = from_bytes<host::VirtualAddress>(body);
  reply_.resize(least.reply);
  provider_.reply_room = room - least.reply;
  return Errno::ok;
}

// The headers count 8-byte words, the core's and the provider's apart.
Errno Call::split_extended(ConstBytes command, Sizes least) {
  constexpr std::size_t header_bytes = sizeof(ib_uverbs_cmd_hdr) + sizeof(ib_uverbs_ex_cmd_hdr);
  if (command.size() < header_bytes) return Errno::einval;
  const auto header = from_bytes<ib_uverbs_cmd_hdr>(command);
  const auto extension = from_bytes<ib_uverbs_ex_cmd_hdr>(command.subspan(sizeof header));
  const ConstBytes body = command.subspan(header_bytes);
  const std::size_t core_bytes = header.in_words * 8UL;
  if (core_bytes + extension.provider_in_words * 8UL != body.size()) return Errno::einval;
  if (core_bytes < least.request) return Errno::enospc;
  if (extension.cmd_hdr_reserved != 0) return Errno::einval;
  const bool has_room = header.out_words != 0 || extension.provider_out_words != 0;
  if (has_room != (extension.response != 0)) return Errno::einval;
  if (has_room && header.out_words * 8UL < least.reply) return Errno::enospc;
  request_ = body.first(core_bytes);
  provider_.request = body.subspan(core_bytes);
  reply_address_ = host::VirtualAddress{extension.response};
  reply_.resize(header.out_words * 8UL);
  provider_.reply_room = extension.provider_out_words * 8UL;
  return Errno::ok;
}

// Finding a bad pointer first means that no command has to be undone.
Errno Call::probe_reply() const {
  std::vector<std::uint8_t> present(reply_.size() + provider_.reply_room);
  if (present.empty()) return Errno::ok;
  Process& process = *caller_->process();
  const Errno read = process.copy_in(reply_address_, present);
  return read == Errno::ok ? process.copy_out(reply_address_, present) : read;
}

Errno Call::finish() {
  reply_.insert(reply_.end(), provider_.reply.begin(), provider_.reply.end());
  return reply_.empty() ? Errno::ok : caller_->process()->copy_out(reply_address_, reply_);
}

}  // namespace hcasim::hosting::uverbs
