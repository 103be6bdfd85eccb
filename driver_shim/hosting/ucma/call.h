#pragma once

#include <algorithm>

#include "driver_shim/hosting/plain_bytes.h"
#include "driver_shim/hosting/ucma/file.h"

namespace hcasim::hosting::ucma {

// One write() to the file, without its header.
class File::Call {
 public:
  Call(Caller& its_caller, ConstBytes request, std::size_t reply_room)
      : caller{its_caller}, request_{request}, reply_room_{reply_room} {}

  // Some structures have grown an `ece` member at their end, which older libraries leave out.
  template <typename Command>
  Result<Command> read() const {
    std::size_t least = sizeof(Command);
    if constexpr (requires(Command command) { command.ece; }) least = offsetof(Command, ece);
    if (request_.size() < least) return Errno::einval;
    return from_bytes<Command>(request_);
  }

  template <typename Reply>
  Errno answer(std::uint64_t address, const Reply& reply, std::size_t least = sizeof(Reply)) const {
    if (reply_room_ < least) return Errno::enospc;
    return caller.process()->copy_out(host::VirtualAddress{address},
                                      bytes_of(reply).first(std::min(sizeof reply, reply_room_)));
  }

  Caller& caller;

 private:
  ConstBytes request_;
  std::size_t reply_room_;
};

template <typename Command, typename Action>
Errno File::with_id(const Call& call, Action action) {
  const Result<Command> command = call.read<Command>();
  if (!command) return command.error();
  const Result<Id*> id = find(command->id);
  return id ? action(**id, *command) : id.error();
}

template <typename Command, typename Action>
Errno File::with_endpoint(const Call& call, Action action) {
  return with_id<Command>(call, [&](Id& id, const Command& command) {
    return id.endpoint ? action(id, command) : Errno::einval;
  });
}

}  // namespace hcasim::hosting::ucma
