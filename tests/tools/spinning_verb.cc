// Preloaded, this stands for a provider that never returns from a resize.
#include <atomic>

extern "C" int ibv_resize_cq(void* /*cq*/, int /*entries*/) {
  const std::atomic<bool> is_done{false};
  while (!is_done) {
  }
  return 0;
}
