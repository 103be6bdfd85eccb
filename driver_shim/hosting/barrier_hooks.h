/* Shows a provider's barriers to hcasim's checker, for the rule barrier-missing. On x86-64 a write
 * barrier is no instruction, so it cannot be seen otherwise. This file takes the place of
 * rdma-core's util/udma_barrier.h, and no file of rdma-core changes:
 *
 *     cmake -DCMAKE_C_FLAGS="-include /path/to/barrier_hooks.h" ...
 *
 * The barriers still do their work, so the library also runs without hcasim. This file includes
 * nothing, because it comes before each source file's feature macros.
 */
#ifndef __UTIL_UDMA_BARRIER_H
#define __UTIL_UDMA_BARRIER_H

#ifndef __x86_64__
#error "hcasim's barrier hooks are for x86-64"
#endif

#ifdef __cplusplus
extern "C" {
#endif
void hcasim_on_barrier(int barrier) __attribute__((weak, visibility("default")));
void hcasim_on_hooked_library(void (*code)(void)) __attribute__((weak, visibility("default")));
#ifdef __cplusplus
}
#endif

__attribute__((constructor)) static void hcasim_announce_hooks(void) {
  if (hcasim_on_hooked_library) hcasim_on_hooked_library(hcasim_announce_hooks);
}

#define HCASIM_BARRIER(number, instruction)           \
  do {                                                \
    __asm__ __volatile__(instruction ::: "memory");   \
    if (hcasim_on_barrier) hcasim_on_barrier(number); \
    __asm__ __volatile__("" ::: "memory");            \
  } while (0)

#define udma_to_device_barrier() HCASIM_BARRIER(0, "")
#define udma_ordering_write_barrier() HCASIM_BARRIER(0, "")
#define udma_from_device_barrier() HCASIM_BARRIER(1, "lfence")
#define mmio_wc_start() HCASIM_BARRIER(2, "sfence")
#define mmio_flush_writes() HCASIM_BARRIER(3, "sfence")
#define mmio_ordered_writes_hack() HCASIM_BARRIER(3, "sfence")

/* Taking the lock is a fence already. */
#define mmio_wc_spinlock(lock) \
  do {                         \
    pthread_spin_lock(lock);   \
    HCASIM_BARRIER(2, "");     \
  } while (0)

#define mmio_wc_spinunlock(lock) \
  do {                           \
    mmio_flush_writes();         \
    pthread_spin_unlock(lock);   \
  } while (0)

#endif
