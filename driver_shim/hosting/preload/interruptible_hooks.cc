// Calls that a handled signal ends with EINTR in spite of SA_RESTART. The spin probe's must not.

#include "driver_shim/hosting/preload/interpose.h"
#include "driver_shim/hosting/preload/spin_probe.h"

// All their arguments travel in the six integer registers, so one signature passes them on.
#define HCASIM_UNPROBED(name)                                                       \
  extern "C" long unprobed_##name(long a, long b, long c, long d, long e, long f) { \
    static constinit std::atomic<void*> cached = nullptr;                           \
    stop_quick_spin_timer();                                                        \
    return reinterpret_cast<AnyCall>(next_symbol(cached, #name))(a, b, c, d, e, f); \
  }                                                                                 \
  HCASIM_INTERPOSE(name, unprobed_##name)

namespace hcasim::hosting::preload {

using AnyCall = long (*)(long, long, long, long, long, long);

HCASIM_UNPROBED(pause);
HCASIM_UNPROBED(pselect);
HCASIM_UNPROBED(epoll_pwait2);
HCASIM_UNPROBED(sigsuspend);
HCASIM_UNPROBED(sigtimedwait);
HCASIM_UNPROBED(sigwaitinfo);
HCASIM_UNPROBED(msgrcv);
HCASIM_UNPROBED(msgsnd);
HCASIM_UNPROBED(semop);
HCASIM_UNPROBED(semtimedop);

// These only on a socket that has a timeout.
HCASIM_UNPROBED(accept);
HCASIM_UNPROBED(accept4);
HCASIM_UNPROBED(readv);
HCASIM_UNPROBED(recvfrom);
HCASIM_UNPROBED(recvmsg);
HCASIM_UNPROBED(recvmmsg);
HCASIM_UNPROBED(__read_chk);
HCASIM_UNPROBED(__recv_chk);
HCASIM_UNPROBED(__recvfrom_chk);
HCASIM_UNPROBED(send);
HCASIM_UNPROBED(sendto);
HCASIM_UNPROBED(sendmsg);
HCASIM_UNPROBED(sendmmsg);
HCASIM_UNPROBED(writev);

}  // namespace hcasim::hosting::preload
