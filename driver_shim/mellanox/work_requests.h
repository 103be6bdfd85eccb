#pragma once

#include <cstdint>

#include "driver_shim/verbs/inline_data.h"
#include "driver_shim/verbs/work.h"
#include "fabric/ib/headers.h"
#include "models/host/host.h"
#include "models/mellanox/segments.h"

// How the providers of both families check work requests, and make segments of them.
namespace hcasim::mellanox {

std::uint8_t log2_up(std::uint32_t value);

bool has_immediate(hca::Opcode opcode);
bool is_write(hca::Opcode opcode);
hca::CompletionOpcode completed_as(WqeOpcode opcode);

// False if a number is too wide for its field.
bool lengths_fit(const verbs::SgeList& sges);
bool fields_fit(const verbs::SendRequest& request);

DatagramSegment datagram_segment(const verbs::Destination& to, hca::Pd pd);
RemoteAddressSegment remote_address_segment(const verbs::RemoteAddress& remote);
AtomicSegment atomic_segment(const verbs::SendRequest& request);
DataSegment data_segment(const verbs::Sge& sge);
// The headers of a MAD whose payload follows by pointer.
fabric::Packet mad_headers(const verbs::SendRequest& request, hca::Lid source, std::uint32_t psn);

// The data segments of a receive, and the mark that ends them if they leave any of `room` bytes.
void write_scatter_list(host::SimulatedAddressSpace& memory, host::VirtualAddress address,
                        std::uint32_t room, const verbs::SgeList& sges);

}  // namespace hcasim::mellanox
