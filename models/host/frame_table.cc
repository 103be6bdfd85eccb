#include "models/host/frame_table.h"

namespace hcasim::host {

const Frame& FrameTable::at(std::uint64_t number) const {
  if (number / block_frames >= blocks_.size()) return unmapped_;
  const Block& block = blocks_[number / block_frames];
  return block.frames ? (*block.frames)[number % block_frames] : block.common;
}

Frame& FrameTable::edit(std::uint64_t number) {
  Block& block = blocks_[number / block_frames];
  if (!block.frames) {
    block.frames = std::make_unique<std::array<Frame, block_frames>>();
    for (Frame& frame : *block.frames) {
      frame = {.fill = block.common.fill, .placement = block.common.placement};
    }
  }
  return (*block.frames)[number % block_frames];
}

void FrameTable::assign(std::uint64_t first, std::uint64_t count, Placement placement,
                        std::uint8_t fill) {
  const std::uint64_t end = first + count;
  if (end > blocks_.size() * block_frames) blocks_.resize(divide_up(end, block_frames));
  for (std::uint64_t number = first; number < end;) {
    if (number % block_frames == 0 && end - number >= block_frames) {
      blocks_[number / block_frames] = {.common = {.fill = fill, .placement = placement}};
      number += block_frames;
    } else {
      edit(number++) = {.fill = fill, .placement = placement};
    }
  }
}

}  // namespace hcasim::host
