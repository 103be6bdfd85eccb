// Send work requests as values. Each is signalled unless it is told otherwise.
#pragma once

#include <arpa/inet.h>

#include "tests/exec/verbs/host.h"

namespace hcasim::test {

using Slices = std::vector<Slice>;

inline std::vector<ibv_sge> entries_of(const Slices& slices) {
  std::vector<ibv_sge> entries;
  for (const Slice& slice : slices)
    entries.push_back({slice.address(), slice.length(), slice.lkey});
  return entries;
}

struct Request {
  Request(ibv_wr_opcode opcode, const Slices& local) : entries{entries_of(local)} {
    wr.opcode = opcode;
    wr.send_flags = IBV_SEND_SIGNALED;
  }

  Request& flags(unsigned send_flags) {
    wr.send_flags = send_flags;
    return *this;
  }

  Request& immediate(std::uint32_t value) {
    wr.opcode = wr.opcode == IBV_WR_SEND ? IBV_WR_SEND_WITH_IMM : IBV_WR_RDMA_WRITE_WITH_IMM;
    wr.imm_data = htonl(value);
    return *this;
  }

  ibv_send_wr wr{};
  std::vector<ibv_sge> entries;
};

namespace request {

inline Request send(const Slices& data) { return {IBV_WR_SEND, data}; }

inline Request send_with_invalidate(const Slice& data, std::uint32_t rkey) {
  Request request{IBV_WR_SEND_WITH_INV, {data}};
  request.wr.invalidate_rkey = rkey;
  return request;
}

inline Request datagram(const Slice& data, ibv_ah* path, std::uint32_t qpn, std::uint32_t qkey) {
  Request request = send({data});
  request.wr.wr.ud = {path, qpn, qkey};
  return request;
}

inline Request rdma(ibv_wr_opcode opcode, const Slice& local, const Remote& remote) {
  Request request{opcode, {local}};
  request.wr.wr.rdma = {remote.address, remote.rkey};
  return request;
}

inline Request fetch_add(const Slice& result, const Remote& word, std::uint64_t addend) {
  Request request{IBV_WR_ATOMIC_FETCH_AND_ADD, {result}};
  request.wr.wr.atomic = {word.address, addend, 0, word.rkey};
  return request;
}

inline Request compare_swap(const Slice& result, const Remote& word, std::uint64_t compare,
                            std::uint64_t swap) {
  Request request{IBV_WR_ATOMIC_CMP_AND_SWP, {result}};
  request.wr.wr.atomic = {word.address, compare, swap, word.rkey};
  return request;
}

inline Request local_invalidate(std::uint32_t rkey) {
  Request request{IBV_WR_LOCAL_INV, {}};
  request.wr.invalidate_rkey = rkey;
  return request;
}

}  // namespace request
}  // namespace hcasim::test
