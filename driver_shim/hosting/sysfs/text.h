#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "driver_shim/verbs/attributes.h"

// How Linux spells things in sysfs.
namespace hcasim::hosting::sysfs {

std::string guid_text(std::uint64_t guid);
std::string firmware_text(std::uint64_t version);
// By which libibverbs chooses a provider.
std::string modalias(std::uint16_t vendor, std::uint32_t device, std::uint32_t pci_class);
// By their names in the port's folder.
std::map<std::string, std::string> port_files(const verbs::PortAttributes& port);

}  // namespace hcasim::hosting::sysfs
