#include "sim/buffer.h"

namespace hcasim::sim {

void Buffer::recycle() { pool_.free_.push_back(this); }

BufferRef BufferPool::take() {
  if (free_.empty()) return all_.emplace_back(std::make_unique<Buffer>(*this)).get();
  Buffer* buffer = free_.back();
  free_.pop_back();
  return buffer;
}

}  // namespace hcasim::sim
