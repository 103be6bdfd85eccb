#include "models/host/pcie_link.h"

#include <algorithm>
#include <catch2/catch.hpp>
#include <cmath>
#include <deque>
#include <vector>

#include "tests/models/host/slot.h"
#include "tests/support/property.h"

namespace hcasim::host {
namespace {

using namespace std::chrono_literals;
using test::pick;

struct Burst {
  bool is_read;
  Time issued;
  std::uint64_t address;
  std::uint32_t length;
};

// Plays bursts TLP by TLP, in unrounded picoseconds, deciding nothing ahead of time. Whenever the
// link to the host is free, a read request goes if it may, and otherwise a write.
class Reference {
 public:
  Reference(const PcieConfig& config, const std::vector<Burst>& bursts)
      : config_{config}, finished_(bursts.size()) {
    for (std::size_t index = 0; index < bursts.size(); ++index) {
      const Burst& burst = bursts[index];
      const Tlp whole{index, picoseconds(burst.issued), burst.address, burst.length};
      auto& queue = burst.is_read ? requests_ : writes_;
      const auto limit = burst.is_read ? config.max_read_request_bytes : config.max_payload_bytes;
      for (const Tlp& tlp : split(whole, limit)) queue.push_back(tlp);
    }
    while (!requests_.empty() || !writes_.empty()) step();
  }

  double finished(std::size_t burst) const { return finished_[burst]; }
  double write_tlp_time() const { return time_for(request_overhead() + config_.max_payload_bytes); }
  static double picoseconds(Time time) { return static_cast<double>(time.count()); }

 private:
  struct Tlp {
    std::uint64_t padded_length() const { return (address % 4 + length + 3) / 4 * 4; }

    std::size_t burst;
    double issued;
    std::uint64_t address;
    std::uint32_t length;
  };

  static std::vector<Tlp> split(Tlp rest, std::uint32_t limit) {
    std::vector<Tlp> parts;
    while (rest.length > 0) {
      Tlp& part = parts.emplace_back(rest);
      part.length = std::min(rest.length, limit - static_cast<std::uint32_t>(rest.address % limit));
      rest.address += part.length;
      rest.length -= part.length;
    }
    return parts;
  }

  double time_for(std::uint64_t bytes) const {
    const double gigatransfers[] = {2.5, 5, 8, 16};
    const double bits_per_byte = config_.generation <= 2 ? 10 : 8 * 130.0 / 128;
    const double share = 1 - config_.link_layer_percent / 100.0;
    return 1000 * bits_per_byte * static_cast<double>(bytes) /
           (gigatransfers[config_.generation - 1] * config_.lanes * share);
  }
  std::uint32_t request_overhead() const { return config_.generation <= 2 ? 24 : 26; }
  std::uint32_t completion_overhead() const { return config_.generation <= 2 ? 20 : 22; }

  double next_request_at() const {
    if (requests_.empty()) return INFINITY;
    if (!writes_.empty() && writes_.front().burst < requests_.front().burst) return INFINITY;
    const double tag_free = tags_held_.size() < config_.outstanding_reads ? 0 : tags_held_.front();
    return std::max({up_free_, requests_.front().issued, tag_free});
  }

  void step() {
    const double request_at = next_request_at();
    const double write_at = writes_.empty() ? INFINITY : std::max(up_free_, writes_.front().issued);
    if (request_at <= write_at) {
      up_free_ = request_at + time_for(request_overhead());
      complete(requests_.front());
      requests_.pop_front();
    } else {
      up_free_ = write_at + time_for(request_overhead() + writes_.front().padded_length());
      finished_[writes_.front().burst] = up_free_ + picoseconds(config_.latency);
      writes_.pop_front();
    }
  }

  void complete(const Tlp& request) {
    const double ready = up_free_ + picoseconds(config_.latency + config_.memory_latency);
    const std::uint32_t limit = std::min(config_.completion_bytes, config_.max_payload_bytes);
    for (const Tlp& tlp : split(request, limit)) {
      down_free_ =
          std::max(down_free_, ready) + time_for(completion_overhead() + tlp.padded_length());
    }
    finished_[request.burst] = down_free_ + picoseconds(config_.latency);
    tags_held_.push_back(finished_[request.burst]);
    if (tags_held_.size() > config_.outstanding_reads) tags_held_.pop_front();
  }

  PcieConfig config_;
  std::deque<Tlp> requests_;
  std::deque<Tlp> writes_;
  std::deque<double> tags_held_;  // when each comes free
  double up_free_ = 0;
  double down_free_ = 0;
  std::vector<double> finished_;
};

PcieConfig any_slot() {
  return {.generation = pick(1U, 4U),
          .lanes = 1U << pick(0, 4),
          .link_layer_percent = pick(0U, 50U),
          .max_payload_bytes = 128U << pick(0, 5),
          .max_read_request_bytes = 128U << pick(0, 5),
          .completion_bytes = 64U << pick(0, 6),
          .outstanding_reads = pick(1U, 64U),
          .latency = pick(0, 500) * 1ns,
          .memory_latency = pick(0, 200) * 1ns};
}

std::vector<Burst> any_bursts(int read_percent) {
  std::vector<Burst> bursts(pick(1, 16));
  Time now{};
  for (Burst& burst : bursts) {
    now += pick(0, 1) * pick(0, 1000) * 1ns;
    burst = {pick(0, 99) < read_percent, now, pick(0U, 8191U), pick(1U, 1U << pick(0, 12))};
  }
  return bursts;
}

// Each burst may be off by rounding, and by `tlps` of the largest write.
void compare(const PcieConfig& config, const std::vector<Burst>& bursts, double tlps) {
  const Reference reference{config, bursts};
  PcieLink link{config};
  for (std::size_t index = 0; index < bursts.size(); ++index) {
    const auto [is_read, issued, address, length] = bursts[index];
    const Time finished = is_read ? link.dma_read(issued, address, length).completed
                                  : link.dma_write(issued, address, length);
    const double rounding = 70.0 * static_cast<double>(index + 1);  // 1 ps for each TLP group
    const double error = std::abs(Reference::picoseconds(finished) - reference.finished(index));
    RC_ASSERT(error <= rounding + tlps * reference.write_tlp_time());
  }
}

TEST_CASE("writes alone, and reads alone, take as long as their TLPs") {
  const int read_percent = GENERATE(0, 100);
  test::check_property([=] { compare(any_slot(), any_bursts(read_percent), 0); });
}

TEST_CASE("reads among writes take as long as their TLPs while tags last") {
  test::check_property([] {
    PcieConfig config = any_slot();
    config.outstanding_reads = 1024;
    compare(config, any_bursts(50), 0);
  });
}

// A request that gets its tag during a write goes at once, where a real one lets the TLP end.
TEST_CASE("a read among writes gains at most one TLP each time the tags run out") {
  test::check_property([] {
    const PcieConfig config = any_slot();
    const std::vector<Burst> bursts = any_bursts(50);
    std::uint32_t requests = 0;
    for (const Burst& burst : bursts) {
      if (burst.is_read) requests += divide_up(burst.length, config.max_read_request_bytes) + 1;
    }
    const std::uint32_t rounds = requests / config.outstanding_reads;
    compare(config, bursts, rounds);
  });
}

TEST_CASE("a small write passes read requests that wait for tags") {
  PcieConfig config = test_slot;
  config.outstanding_reads = 1;
  PcieLink link{config};
  for (int burst = 0; burst < 16; ++burst) link.dma_read(0ns, 0, 4096);
  CHECK(link.dma_write(0ns, 0, 64) == (24 + 24 + 64) * byte_time + 200ns);
}

TEST_CASE("a doorbell passes completions, and later ones make up for its bytes") {
  PcieLink quiet{test_slot};
  PcieLink rung{test_slot};
  quiet.dma_read(0ns, 0, 4096);
  rung.dma_read(0ns, 0, 4096);
  CHECK(rung.mmio_write(400ns, 0, 4) == 400ns + (24 + 4) * byte_time + 200ns);
  CHECK(rung.dma_read(400ns, 0, 64).completed ==
        quiet.dma_read(400ns, 0, 64).completed + (24 + 4) * byte_time);
}

}  // namespace
}  // namespace hcasim::host
