#pragma once

#include <optional>

#include "models/hca/descriptors.h"
#include "models/mellanox/segments.h"

namespace hcasim::mellanox {

// Where the chips differ in reading data segments.
struct Dialect {
  std::uint32_t inline_chunk_bytes = max_send_wqe_bytes;  // which inline data may not cross
  std::uint32_t zero_length = 0;                          // what a byte count of 0 stands for
};

// A receive's data segments, as far as the end of `bytes` or the key that ends a list.
hca::SgeList decode_scatter_list(ConstBytes bytes, Dialect dialect = {});

// Walks the segments of a send WQE after its first, for the opcode that `wqe` already has. Each
// step returns false if the WQE is malformed.
class SegmentReader {
 public:
  SegmentReader(ConstBytes bytes, Dialect dialect, sim::BufferPool& buffers, hca::SendWqe& wqe)
      : bytes_{bytes}, dialect_{dialect}, buffers_{buffers}, wqe_{wqe} {}

  // A send, read, write or atomic of a connected QP.
  bool read_transfer();
  // With `raw_headers`, of the MLX service.
  bool read_datagram(bool raw_headers);

 protected:
  hca::SendWqe& wqe() { return wqe_; }

  template <typename Segment>
  std::optional<Segment> next() {
    if (bytes_.size() - offset_ < Segment::size) return std::nullopt;
    const Segment segment = Segment::from(bytes_.subspan(offset_));
    offset_ += Segment::size;
    return segment;
  }

 private:
  bool read_remote_address();
  bool read_atomic();
  bool read_address_vector();
  bool drop_icrc();
  bool read_scatter_list() { return read_data() && wqe_.inline_length == 0; }
  bool read_data();
  bool read_inline(std::uint32_t length);

  ConstBytes bytes_;
  Dialect dialect_;
  std::size_t offset_ = wqe_unit_bytes;
  sim::BufferPool& buffers_;
  hca::SendWqe& wqe_;
};

}  // namespace hcasim::mellanox
