#include "driver_shim/hosting/preload/memory_keeper.h"

#include <sched.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#include <bit>

#include "driver_shim/hosting/preload/interpose.h"
#include "driver_shim/hosting/preload/run.h"
#include "driver_shim/hosting/preload/system.h"

// The C library's other name for clone, which no sanitizer takes for a fork.
extern "C" int plain_clone(int (*body)(void*), void* stack, int flags, void* argument,
                           ...) __asm__("__clone");

namespace hcasim::hosting::preload {
namespace {

constexpr std::size_t keeper_stack_bytes = 8192;
constexpr unsigned last_descriptor = ~0U;

// It borrows a thread's local storage, which may go. So it has no canary, and no call may fail.
__attribute__((no_stack_protector)) int hold_until_released(void* lease) {
  syscall(SYS_dup2, lease, STDIN_FILENO);
  syscall(SYS_close_range, STDIN_FILENO + 1, last_descriptor, 0);
  syscall(SYS_setsid);  // out of reach of a signal to the program's group
  syscall(SYS_prctl, PR_SET_NAME, "hcasim-memory");
  char byte = 0;
  syscall(SYS_read, STDIN_FILENO, &byte, 1);
  return 0;
}

}  // namespace

void keep_memory(int lease) {
  // Valgrind cannot run such a process, and before Linux 5.9 it could not drop its descriptors.
  if (is_under_valgrind()) return;
  if (syscall(SYS_close_range, last_descriptor, last_descriptor, 0) != 0) return;
  void* stack = HCASIM_NEXT(mmap)(nullptr, keeper_stack_bytes, PROT_READ | PROT_WRITE,
                                  MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK, -1, 0);
  if (stack == MAP_FAILED) return;
  // With no exit signal, the program's wait() does not see this child.
  plain_clone(hold_until_released, static_cast<std::byte*>(stack) + keeper_stack_bytes,
              CLONE_VM | CLONE_UNTRACED, std::bit_cast<void*>(std::intptr_t{lease}));
}

}  // namespace hcasim::hosting::preload
