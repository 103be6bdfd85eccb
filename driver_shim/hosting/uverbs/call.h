#pragma once

#include <cstdint>
#include <vector>

#include "driver_shim/hosting/uverbs/provider_abi.h"

namespace hcasim::hosting::uverbs {

// The least that a command's request and reply may hold, without headers or the provider's data.
struct Sizes {
  std::size_t request = 0;
  std::size_t reply = 0;
};

// One write() to the file: its parts, and the reply that is being made.
class Call {
 public:
  // Checks the header's lengths as Linux does, and that the program could take the reply.
  static Result<Call> parse(Caller& caller, ConstBytes command, Sizes least);

  Caller& caller() const { return *caller_; }
  ConstBytes request() const { return request_; }
  ProviderData& provider() { return provider_; }
  host::VirtualAddress reply_address() const { return reply_address_; }

  // How much of a reply the program will see.
  template <typename Reply>
  std::uint32_t length_of() const {
    return static_cast<std::uint32_t>(std::min(sizeof(Reply), reply_.size()));
  }

  template <typename Reply>
  Errno answer(const Reply& reply) {
    std::ranges::copy(bytes_of(reply).first(length_of<Reply>()), reply_.begin());
    return Errno::ok;
  }

  // Copies both parts of the reply to the program.
  Errno finish();

 private:
  explicit Call(Caller& caller) : caller_{&caller} {}
  Errno split_ordinary(ConstBytes command, Sizes least);
  Errno split_extended(ConstBytes command, Sizes least);
  Errno probe_reply() const;

  Caller* caller_;
  ConstBytes request_;
  host::VirtualAddress reply_address_{};
  std::vector<std::uint8_t> reply_;
  ProviderData provider_;
};

}  // namespace hcasim::hosting::uverbs
