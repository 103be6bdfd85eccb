#pragma once

#include <cstdint>
#include <string>
#include <tlm>

#include "sim/bytes.h"

// What the sockets share in handling a generic payload.
namespace hcasim::embed {

inline Bytes data_of(const tlm::tlm_generic_payload& payload) {
  return {payload.get_data_ptr(), payload.get_data_length()};
}

// For a target that takes neither streaming nor disabled bytes.
tlm::tlm_response_status check_plain_burst(const tlm::tlm_generic_payload& payload);

// Waits out an annotated delay, and clears it.
void synchronise(sc_core::sc_time& delay);

// One blocking transaction, which is over, annotated delay and all, when this returns.
void transact(tlm::tlm_initiator_socket<>& socket, tlm::tlm_generic_payload& payload,
              tlm::tlm_command command, std::uint64_t address, Bytes data);

// "a read of 64 bytes at 0x1000 got TLM_ADDRESS_ERROR_RESPONSE"
std::string describe_response(const tlm::tlm_generic_payload& payload, std::uint64_t address);

}  // namespace hcasim::embed
