#include "sim/kernel.h"

#include <systemc>

namespace hcasim::sim {

Kernel::Kernel() : context_{std::make_unique<sc_core::sc_simcontext>()} {
  sc_core::sc_curr_simcontext = context_.get();
  sc_core::sc_report_handler::set_actions(sc_core::SC_WARNING, sc_core::SC_THROW);
}

Kernel::~Kernel() {
  context_.reset();
  sc_core::sc_curr_simcontext = nullptr;
}

}  // namespace hcasim::sim
