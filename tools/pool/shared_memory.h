#pragma once

#include <sys/mman.h>

#include <cerrno>
#include <memory>
#include <system_error>

namespace hcasim::tools {

// A value that children forked from now on share with this process, until munmap().
template <typename T>
T* make_shared_with_children() {
  void* memory =
      mmap(nullptr, sizeof(T), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED) throw std::system_error{errno, std::generic_category(), "mmap"};
  return std::construct_at(static_cast<T*>(memory));
}

}  // namespace hcasim::tools
