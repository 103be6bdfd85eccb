#include "driver_shim/hosting/preload/store_order.h"

#include <dlfcn.h>
#include <sched.h>
#include <sys/mman.h>

#include <algorithm>
#include <cstring>
#include <utility>

#include "driver_shim/hosting/preload/instructions.h"
#include "driver_shim/hosting/preload/interpose.h"
#include "driver_shim/hosting/preload/registry.h"
#include "driver_shim/hosting/preload/run.h"
#include "driver_shim/hosting/preload/traps.h"

namespace hcasim::hosting::preload {
namespace {

using protocol::StepKind;

constexpr std::size_t traced_page_bytes = 4096;
constexpr std::size_t widest_store = 64;

// A page that the instruction being stepped may use.
struct OpenPage {
  std::uint64_t address = 0;  // Of the fault.
  bool is_store = false;
  std::size_t known_bytes = 0;                           // Of a store that could be decoded.
  std::array<std::uint8_t, traced_page_bytes> before{};  // From the address on.
};

struct Tracer {
  protocol::QueueMemory pages{};
  bool with_loads = false;
  Signals outer_mask = 0;
  std::size_t step_count = 0;
  bool is_lost = false;
  bool has_warned = false;

  greg_t instruction = 0;  // Being stepped, or zero.
  bool repeats = false;
  Signals program_mask = 0;
  std::array<OpenPage, 8> open{};
  std::size_t open_count = 0;
};

constinit Tracer tracer;
constinit std::array<protocol::Step, protocol::max_steps> traced_steps;
constinit thread_local bool is_tracer = false;
// Counts the beginnings and ends of the traces that have covered each page.
constinit Registry<std::uint64_t> page_changes;
constinit Registry<bool> hooked_libraries;

std::uint64_t page_of(std::uint64_t address) { return address & ~(traced_page_bytes - 1); }
const std::uint8_t* bytes_at(std::uint64_t address) {
  return reinterpret_cast<const std::uint8_t*>(address);
}

protocol::Range whole_pages(protocol::Range range) {
  if (range.bytes == 0) return {};
  const std::uint64_t start = page_of(range.address);
  return {start, page_of(range.address + range.bytes - 1) + traced_page_bytes - start};
}

void protect_range(protocol::Range range, int protection) {
  if (range.bytes != 0) mprotect(reinterpret_cast<void*>(range.address), range.bytes, protection);
}

bool range_holds(protocol::Range range, std::uint64_t address) {
  return address - range.address < range.bytes;
}

int protection_at(std::uint64_t address) {
  return tracer.with_loads && range_holds(tracer.pages.front(), address) ? PROT_NONE : PROT_READ;
}

void count_page_changes() {
  for (const protocol::Range& range : tracer.pages) {
    for (std::uint64_t place = 0; place < range.bytes; place += traced_page_bytes) {
      const std::uint64_t* count = page_changes.find(range.address + place);
      page_changes.set(range.address + place, count != nullptr ? *count + 1 : 1);
    }
  }
}

// Another thread has met a page that is, or just was, protected. It only has to try again.
bool is_bystander(std::uint64_t address) {
  static constinit thread_local protocol::Range last_tried;  // The page, and its count.
  const std::uint64_t* changes = page_changes.find(page_of(address));
  if (changes == nullptr) return false;
  const bool is_same = last_tried.address == page_of(address) && last_tried.bytes == *changes;
  const bool is_protected = std::ranges::any_of(
      tracer.pages, [address](protocol::Range range) { return range_holds(range, address); });
  if (is_same && !is_protected) return false;
  last_tried = {page_of(address), *changes};
  sched_yield();
  return true;
}

void add_step(StepKind kind, std::uint64_t address = 0, std::span<const std::uint8_t> bytes = {}) {
  if (tracer.step_count == traced_steps.size()) {
    tracer.is_lost = true;
    return;
  }
  protocol::Step& step = traced_steps[tracer.step_count++];
  step = {.kind = kind, .length = static_cast<std::uint8_t>(bytes.size()), .address = address};
  std::ranges::copy(bytes, step.bytes.begin());
}

std::size_t reach_of(const OpenPage& page) {
  const std::size_t rest = page_of(page.address) + traced_page_bytes - page.address;
  if (page.known_bytes != 0) return std::min(rest, page.known_bytes);
  return tracer.repeats ? rest : std::min(rest, widest_store);
}

// A store that could not be decoded is taken to end with the last byte that it changed.
void record_access(const OpenPage& page) {
  const std::uint8_t* now = bytes_at(page.address);
  if (!page.is_store) return add_step(StepKind::load, page.address, {now, 1});
  std::size_t length = reach_of(page);
  while (page.known_bytes == 0 && length > 1 && now[length - 1] == page.before[length - 1])
    --length;
  constexpr std::size_t step_bytes = sizeof protocol::Step{}.bytes;
  for (std::size_t done = 0; done < length; done += step_bytes) {
    add_step(StepKind::store, page.address + done,
             {now + done, std::min(step_bytes, length - done)});
  }
}

void begin_queue_step(ucontext_t& context) {
  tracer.instruction = context.uc_mcontext.gregs[REG_RIP];
  tracer.repeats = false;
  tracer.program_mask = signals_of(context.uc_sigmask);
  set_signals(context.uc_sigmask, ~trap_signals);
  set_single_step(context.uc_mcontext, true);
}

void end_queue_step(ucontext_t& context) {
  for (const OpenPage& page : std::span{tracer.open.data(), tracer.open_count}) {
    record_access(page);
    protect_range(whole_pages({page.address, 1}), protection_at(page.address));
  }
  tracer.open_count = 0;
  tracer.instruction = 0;
  set_single_step(context.uc_mcontext, false);
  set_signals(context.uc_sigmask, tracer.program_mask);
}

void open_page(std::uint64_t address, const mcontext_t& machine) {
  constexpr greg_t fault_is_write = 2;
  protect_range(whole_pages({address, 1}), PROT_READ | PROT_WRITE);
  if (tracer.open_count == tracer.open.size()) {
    tracer.is_lost = true;
    return;
  }
  const std::optional<DecodedStore> store = decode_store(machine);
  OpenPage& page = tracer.open[tracer.open_count++];
  page.address = address;
  page.is_store = (machine.gregs[REG_ERR] & fault_is_write) != 0;
  page.known_bytes = store && tracer.open_count == 1 ? store->size : 0;
  std::memcpy(page.before.data(), bytes_at(address),
              page_of(address) + traced_page_bytes - address);
}

std::uint64_t library_of(const void* code) {
  Dl_info info{};
  return dladdr(code, &info) != 0 ? reinterpret_cast<std::uintptr_t>(info.dli_fbase) : 0;
}

}  // namespace

bool watches_order() {
  static const bool asked = [] {
    const char* value = std::getenv(protocol::order_variable);
    if (value == nullptr || std::string_view{value} != "1") return false;
    if (capture() != Capture::trap) warn("without traps, the order of stores is not checked");
    return capture() == Capture::trap;
  }();
  return asked;
}

bool has_barrier_hooks(const void* code) {
  return !hooked_libraries.empty() && hooked_libraries.find(library_of(code)) != nullptr;
}

void begin_trace(const protocol::QueueMemory& memory, bool with_loads) {
  const KeepErrno keep;
  install_traps();
  std::ranges::transform(memory, tracer.pages.begin(), whole_pages);
  tracer.with_loads = with_loads;
  tracer.step_count = 0;
  tracer.is_lost = false;
  tracer.outer_mask = change_signal_mask(SIG_UNBLOCK, trap_signals);
  count_page_changes();
  is_tracer = true;
  for (const protocol::Range& range : tracer.pages) {
    protect_range(range, protection_at(range.address));
  }
}

std::span<const protocol::Step> finish_trace() {
  const KeepErrno keep;
  for (const protocol::Range& range : tracer.pages) protect_range(range, PROT_READ | PROT_WRITE);
  is_tracer = false;
  count_page_changes();
  tracer.pages = {};
  change_signal_mask(SIG_SETMASK, tracer.outer_mask);
  if (tracer.is_lost && !std::exchange(tracer.has_warned, true))
    warn("a call made too many stores to record, so the order of such calls is not checked");
  return {traced_steps.data(), tracer.is_lost ? 0 : tracer.step_count};
}

void trace_mmio_store(std::uint64_t offset, std::uint64_t value, std::size_t size) {
  if (is_tracer)
    add_step(StepKind::mmio_store, offset, {reinterpret_cast<const std::uint8_t*>(&value), size});
}

bool on_queue_fault(const void* address, ucontext_t& context) {
  const auto place = reinterpret_cast<std::uintptr_t>(address);
  if (!is_tracer) return is_bystander(place);
  const auto holds_it = [place](protocol::Range range) { return range_holds(range, place); };
  // An open page that faults is not there at all.
  const auto is_open = [place](const OpenPage& page) {
    return page_of(page.address) == page_of(place);
  };
  if (std::ranges::none_of(tracer.pages, holds_it) ||
      std::any_of(tracer.open.begin(), tracer.open.begin() + tracer.open_count, is_open)) {
    if (tracer.instruction != 0) end_queue_step(context);
    return false;
  }
  if (tracer.instruction == 0) begin_queue_step(context);
  open_page(place, context.uc_mcontext);
  return true;
}

bool on_queue_step(ucontext_t& context) {
  if (!is_tracer || tracer.instruction == 0) return false;
  // An instruction with a `rep` prefix traps after each element.
  if (context.uc_mcontext.gregs[REG_RIP] == tracer.instruction) {
    tracer.repeats = true;
  } else {
    end_queue_step(context);
  }
  return true;
}

// These two are what barrier_hooks.h calls.

extern "C" void barrier_hook(int barrier) {
  constexpr std::array kinds{StepKind::to_device_barrier, StepKind::from_device_barrier,
                             StepKind::write_combining_start, StepKind::write_combining_flush};
  const auto number = static_cast<std::size_t>(barrier);
  if (is_tracer && number < kinds.size()) add_step(kinds[number]);
}
HCASIM_INTERPOSE(hcasim_on_barrier, barrier_hook);

extern "C" void hooked_library_hook(void (*code)()) {
  hooked_libraries.set(library_of(reinterpret_cast<const void*>(code)), true);
}
HCASIM_INTERPOSE(hcasim_on_hooked_library, hooked_library_hook);

}  // namespace hcasim::hosting::preload
