#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <string>
#include <systemc>

#include "scenarios/embed/setup.h"

namespace hcasim::embed {

// The cables and switches of a setup, as a module of the user's platform. Its one process also
// runs the cards. Make it first, then a Card for each node, and destroy it last.
// The setup's faults count from time 0.
class Fabric : public sc_core::sc_module {
 public:
  Fabric(const sc_core::sc_module_name& name, const Setup& setup);
  ~Fabric() override;

  // Captures every packet from now on. Both throw std::runtime_error if the file cannot be written.
  void start_capture(const std::filesystem::path& pcap);
  // Ends the capture for good. Destroying the fabric does too, but cannot report an error.
  void end_capture();

  // Those of every scenario, over all cards and since time 0.
  std::map<std::string, double> metrics() const;

 private:
  friend class Card;
  friend class Processor;
  struct Parts;

  void end_of_elaboration() override;
  void run_models();

  std::unique_ptr<Parts> parts_;
};

}  // namespace hcasim::embed
