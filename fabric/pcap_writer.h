#pragma once

#include <filesystem>
#include <fstream>

#include "fabric/port.h"
#include "sim/bytes.h"
#include "sim/probe.h"

namespace hcasim::fabric {

// Captures packets in a file that Wireshark reads. Failures throw std::runtime_error, which names
// the file and the cause.
class PcapWriter {
 public:
  // Creates the file and attaches to the probe, which must not emit once the writer is gone.
  PcapWriter(std::filesystem::path path, sim::Probe<PacketSent>& sent);
  PcapWriter(const PcapWriter&) = delete;
  PcapWriter& operator=(const PcapWriter&) = delete;

  // Ends the capture, and throws if any of it could not be written.
  void close();

 private:
  void record(const PacketSent& sent);
  void put(ConstBytes bytes);
  void note_failure();
  void throw_if_failed() const;

  std::filesystem::path path_;
  std::ofstream file_;
  int error_ = 0;  // errno of the first failure
};

}  // namespace hcasim::fabric
