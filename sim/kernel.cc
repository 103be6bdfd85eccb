#include "sim/kernel.h"

#include <systemc>

#include "sim/detached.h"

namespace hcasim::sim {
namespace {

int detachments = 0;

}  // namespace

Detachment::Detachment() { ++detachments; }
Detachment::~Detachment() { --detachments; }
bool Detachment::in_force() { return detachments > 0; }

Kernel::Kernel() {
  if (Detachment::in_force()) return;
  context_ = std::make_unique<sc_core::sc_simcontext>();
  sc_core::sc_curr_simcontext = context_.get();
  sc_core::sc_report_handler::set_actions(sc_core::SC_WARNING, sc_core::SC_THROW);
}

Kernel::~Kernel() {
  if (!context_) return;
  context_.reset();
  sc_core::sc_curr_simcontext = nullptr;
}

}  // namespace hcasim::sim
