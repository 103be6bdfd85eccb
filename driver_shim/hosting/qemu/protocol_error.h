#pragma once

#include <stdexcept>

namespace hcasim::hosting::qemu {

// QEMU has said something that its version 7.2 would not. The message is the user's to read.
class ProtocolError : public std::runtime_error {
  using std::runtime_error::runtime_error;
};

}  // namespace hcasim::hosting::qemu
