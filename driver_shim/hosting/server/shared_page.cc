#include "driver_shim/hosting/server/shared_page.h"

#include <sys/mman.h>

#include "models/host/memory.h"

namespace hcasim::hosting {

SharedPage::SharedPage(const Descriptor& file) {
  // Writing, unlike ftruncate, finds a full disk now rather than by SIGBUS later.
  const std::string zeros(host::page_size, '\0');
  if (!file || ::write(file.get(), zeros.data(), zeros.size()) != host::page_size) {
    throw_errno("make a page to share with programs");
  }
  void* page = ::mmap(nullptr, host::page_size, PROT_READ | PROT_WRITE, MAP_SHARED, file.get(), 0);
  if (page == MAP_FAILED) throw_errno("map a page to share with programs");
  bytes_ = {static_cast<std::uint8_t*>(page), host::page_size};
}

SharedPage::~SharedPage() { ::munmap(bytes_.data(), bytes_.size()); }

}  // namespace hcasim::hosting
