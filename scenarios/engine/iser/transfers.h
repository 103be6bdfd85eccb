#pragma once

#include <cstdint>
#include <vector>

#include "scenarios/engine/iser/buffers.h"
#include "scenarios/engine/iser/chain.h"
#include "scenarios/engine/iser/pdu.h"
#include "scenarios/engine/scenario_workloads.h"

namespace hcasim::scenarios::iser {

// The requests by which a target moves a command's data, as Linux's rdma_rw builds them: one SGE
// for each page, under the local DMA lkey. On iWARP the response to a Read is a tagged write, so
// the sink is fast-registered for the peer, and invalidated once the data has come.
class Transfers {
 public:
  // For commands that are numbered from 0, up to `commands`.
  Transfers(verbs::Context& context, const IserSettings& settings, std::uint32_t commands);
  // The most that one command needs.
  static std::uint32_t max_requests(const verbs::DeviceAttributes& device,
                                    const IserSettings& settings);

  void add_write(const DataRange& data, const Advertisement& remote, Chain& chain) const;
  // The data has come, and its sink is closed, once the last request completes.
  void add_read(std::uint32_t command, const DataRange& data, const Advertisement& remote,
                Chain& chain);

 private:
  struct Sink {
    hca::Key key{};
    verbs::PageList pages;
  };

  void add_by_pages(hca::Opcode opcode, const DataRange& data, const Advertisement& remote,
                    Chain& chain) const;
  void add_registered_read(Sink& sink, const DataRange& data, const Advertisement& remote,
                           Chain& chain);

  verbs::Context& context_;
  SinkInvalidation sink_invalidation_;
  std::vector<Sink> sinks_;  // by command; empty if reads need none
};

}  // namespace hcasim::scenarios::iser
