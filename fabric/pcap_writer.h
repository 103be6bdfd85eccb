#pragma once

#include <filesystem>
#include <fstream>

#include "fabric/network.h"
#include "sim/bytes.h"

namespace hcasim::fabric {

// Captures packets in a file that Wireshark reads. Failures throw std::runtime_error, which names
// the file and the cause.
class PcapWriter {
 public:
  // Creates the file and attaches to the network, which must not send once the writer is gone.
  PcapWriter(std::filesystem::path path, Network& network);
  PcapWriter(const PcapWriter&) = delete;
  PcapWriter& operator=(const PcapWriter&) = delete;

  // Ends the capture, and throws if any of it could not be written.
  void close();

 private:
  void record(const PacketSent& sent);
  void record_infiniband(const Packet& packet, std::int64_t nanoseconds, bool corrupt);
  void put(ConstBytes bytes);
  void note_failure();
  void throw_if_failed() const;

  std::filesystem::path path_;
  std::ofstream file_;
  int error_ = 0;  // errno of the first failure
};

}  // namespace hcasim::fabric
