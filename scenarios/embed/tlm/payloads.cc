#include "scenarios/embed/tlm/payloads.h"

#include <fmt/format.h>

#include <algorithm>

namespace hcasim::embed {

tlm::tlm_response_status check_plain_burst(const tlm::tlm_generic_payload& payload) {
  const unsigned length = payload.get_data_length();
  const unsigned width = payload.get_streaming_width();
  // A new payload's width is 0, and many initiators leave it so.
  if (length == 0 || (width != 0 && width < length)) return tlm::TLM_BURST_ERROR_RESPONSE;
  if (payload.get_data_ptr() == nullptr && (payload.is_read() || payload.is_write())) {
    return tlm::TLM_GENERIC_ERROR_RESPONSE;
  }
  if (const std::uint8_t* enables = payload.get_byte_enable_ptr()) {
    const unsigned count = std::min(length, payload.get_byte_enable_length());
    const auto is_enabled = [](std::uint8_t enable) { return enable == TLM_BYTE_ENABLED; };
    if (count == 0 || !std::all_of(enables, enables + count, is_enabled)) {
      return tlm::TLM_BYTE_ENABLE_ERROR_RESPONSE;
    }
  }
  return tlm::TLM_OK_RESPONSE;
}

void synchronise(sc_core::sc_time& delay) {
  if (delay != sc_core::SC_ZERO_TIME) sc_core::wait(delay);
  delay = sc_core::SC_ZERO_TIME;
}

void transact(tlm::tlm_initiator_socket<>& socket, tlm::tlm_generic_payload& payload,
              tlm::tlm_command command, std::uint64_t address, Bytes data) {
  const auto length = static_cast<unsigned>(data.size());
  payload.set_command(command);
  payload.set_address(address);
  payload.set_data_ptr(data.data());
  payload.set_data_length(length);
  payload.set_streaming_width(length);
  payload.set_dmi_allowed(false);
  payload.set_response_status(tlm::TLM_INCOMPLETE_RESPONSE);
  sc_core::sc_time delay = sc_core::SC_ZERO_TIME;
  socket->b_transport(payload, delay);
  synchronise(delay);
}

// An interconnect may have changed the payload's own address.
std::string describe_response(const tlm::tlm_generic_payload& payload, std::uint64_t address) {
  return fmt::format("a {} of {} bytes at {:#x} got {}", payload.is_read() ? "read" : "write",
                     payload.get_data_length(), address, payload.get_response_string());
}

}  // namespace hcasim::embed
