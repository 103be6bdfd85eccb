#pragma once

#include <span>
#include <vector>

#include "driver_shim/verbs/work.h"

namespace hcasim::scenarios::iser {

// Work requests for one doorbell. It keeps its storage from one I/O to the next.
class Chain {
 public:
  void clear() { size_ = 0; }
  bool empty() const { return size_ == 0; }

  // The request is unsignalled, and the reference lasts until the next call.
  verbs::SendRequest& add(hca::Opcode opcode) {
    if (size_ == requests_.size()) requests_.emplace_back();
    verbs::SendRequest& request = requests_[size_++];
    static const verbs::SendRequest blank{.signaled = false};
    request = blank;  // a copy, unlike a move, leaves the list its storage
    request.opcode = opcode;
    return request;
  }

  verbs::SendRequest& last() { return requests_[size_ - 1]; }
  std::span<const verbs::SendRequest> requests() const { return {requests_.data(), size_}; }

 private:
  std::vector<verbs::SendRequest> requests_;
  std::size_t size_ = 0;
};

}  // namespace hcasim::scenarios::iser
