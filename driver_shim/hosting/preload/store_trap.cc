#include "driver_shim/hosting/preload/store_trap.h"

#include <cstring>

#include "driver_shim/hosting/preload/instructions.h"
#include "driver_shim/hosting/preload/mmio.h"
#include "driver_shim/hosting/preload/traps.h"

namespace hcasim::hosting::preload {
namespace {

struct SteppedStore {
  greg_t instruction = 0;  // Zero while there is none.
  Signals program_mask = 0;
};
constinit thread_local SteppedStore stepped_store;

// No handler of the program's may run while the pages are writable.
void begin_step(ucontext_t& context) {
  stepped_store = {.instruction = context.uc_mcontext.gregs[REG_RIP],
                   .program_mask = signals_of(context.uc_sigmask)};
  set_signals(context.uc_sigmask, ~trap_signals);
  set_single_step(context.uc_mcontext, true);
  set_pages_writable(true);
}

void end_step(ucontext_t& context) {
  record_landed_stores();
  set_pages_writable(false);
  set_single_step(context.uc_mcontext, false);
  set_signals(context.uc_sigmask, stepped_store.program_mask);
  stepped_store = {};
  end_stores();
}

}  // namespace

bool on_store_fault(const void* address, ucontext_t& context) {
  if (stepped_store.instruction != 0) {  // Its other operand is bad.
    end_step(context);
    return false;
  }
  begin_stores();
  if (!is_device_address(address)) {
    end_stores();
    return false;
  }
  if (const std::optional<DecodedStore> store = decode_store(context.uc_mcontext)) {
    record_store(address, store->value, store->size);
    skip_instruction(context.uc_mcontext, store->instruction_bytes);
    end_stores();
  } else {
    begin_step(context);
  }
  return true;
}

bool on_store_step(ucontext_t& context) {
  if (stepped_store.instruction == 0) return false;
  // An instruction with a `rep` prefix traps after each element.
  if (context.uc_mcontext.gregs[REG_RIP] != stepped_store.instruction) end_step(context);
  return true;
}

}  // namespace hcasim::hosting::preload
