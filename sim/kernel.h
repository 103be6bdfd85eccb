#pragma once

#include <memory>

namespace sc_core {
class sc_simcontext;
}

namespace hcasim::sim {

// A fresh SystemC kernel, so that one process can run several simulations in turn. It must
// outlive the scheduler. Replacing the kernel is outside IEEE 1666, so only this class does it.
class Kernel {
 public:
  Kernel();
  Kernel(const Kernel&) = delete;
  Kernel& operator=(const Kernel&) = delete;
  ~Kernel();

 private:
  std::unique_ptr<sc_core::sc_simcontext> context_;
};

}  // namespace hcasim::sim
