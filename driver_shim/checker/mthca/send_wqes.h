#pragma once

#include <optional>
#include <string>

#include "driver_shim/checker/mthca/fields.h"
#include "driver_shim/checker/rules.h"

// Reads send WQEs, whose opcode, size and fence are in the link that leads to them.
namespace hcasim::mthca::inspection {

struct SendFormat {
  Chip chip{};
  hca::Service service{};
  bool raw_headers = false;  // as on QP1
};

bool has_operation(hca::Service service, hca::Opcode opcode);

struct Flaw {
  checker::Rule rule{};
  std::string field;
  std::string message;
  std::string expected;
};

// These two serve receives too.
verbs::Sge sge_in(const DataSegment& data);
Flaw empty_entry(std::uint32_t entry);

struct SendReading {
  checker::Wqe wqe;
  std::optional<Flaw> flaw;                    // the first
  std::optional<host::VirtualAddress> vector;  // where a Tavor datagram's path is
};

// `bytes` has the whole WQE. The result's own bytes are those that describe_send() takes.
SendReading read_send(const SendFormat& format, const NextSegment& link, ConstBytes bytes);
verbs::Path path_in(const DatagramSegment& vector);

// A WQE may follow the 8 bytes of its predecessor's link. Without them, its opcode is guessed.
Fields describe_send(const SendFormat& format, ConstBytes bytes);

}  // namespace hcasim::mthca::inspection
