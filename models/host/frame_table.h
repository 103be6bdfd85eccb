#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <vector>

#include "models/host/memory.h"

namespace hcasim::host {

// How a frame appears on the bus.
enum class Placement : std::uint8_t { unmapped, contiguous, scattered };

// One page of simulated memory.
struct Frame {
  using Page = std::array<std::uint8_t, page_size>;

  std::unique_ptr<Page> page;  // null while every byte is `fill`
  std::uint8_t fill = 0;
  Placement placement = Placement::unmapped;
  bool watched = false;
};

// Frames by number. A block of frames that are all alike is stored as one.
class FrameTable {
 public:
  // Any number may be asked for.
  const Frame& at(std::uint64_t number) const;
  // The frame must have been assigned.
  Frame& edit(std::uint64_t number);
  // Drops whatever these frames held.
  void assign(std::uint64_t first, std::uint64_t count, Placement placement, std::uint8_t fill);

 private:
  static constexpr std::uint64_t block_frames = 128;

  struct Block {
    Frame common;  // stands for each frame while `frames` is null
    std::unique_ptr<std::array<Frame, block_frames>> frames;
  };

  std::vector<Block> blocks_;
  Frame unmapped_;
};

}  // namespace hcasim::host
