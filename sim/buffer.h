#pragma once

#include <array>
#include <boost/smart_ptr/intrusive_ptr.hpp>
#include <cstdint>
#include <memory>
#include <vector>

#include "sim/bytes.h"

namespace hcasim::sim {

class BufferPool;

// Room for one packet's payload or one DMA burst. Stages pass a reference and never copy it.
class Buffer {
 public:
  static constexpr std::uint32_t capacity = 4 * KiB;

  explicit Buffer(BufferPool& pool) : pool_{pool} {}
  Bytes bytes() { return bytes_; }

 private:
  friend void intrusive_ptr_add_ref(Buffer* buffer) { ++buffer->references_; }
  friend void intrusive_ptr_release(Buffer* buffer) {
    if (--buffer->references_ == 0) buffer->recycle();
  }
  void recycle();

  BufferPool& pool_;
  std::uint32_t references_ = 0;
  alignas(64) std::array<std::uint8_t, capacity> bytes_{};
};

using BufferRef = boost::intrusive_ptr<Buffer>;

// Must outlive every reference to its buffers.
class BufferPool {
 public:
  // The contents are whatever the last user left.
  BufferRef take();

 private:
  friend class Buffer;

  std::vector<std::unique_ptr<Buffer>> all_;
  std::vector<Buffer*> free_;
};

}  // namespace hcasim::sim
