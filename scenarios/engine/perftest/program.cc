#include "scenarios/engine/perftest/program.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <boost/endian/conversion.hpp>

#include "driver_shim/verbs/device.h"
#include "models/host/host.h"
#include "scenarios/engine/connect_pair.h"
#include "scenarios/engine/read_limits.h"
#include "scenarios/engine/system.h"
#include "sim/random.h"

namespace hcasim::scenarios::perftest {
namespace {

using verbs::Opcode;

// In a bandwidth test, small messages take turns through a page, whole cache lines apart.
constexpr std::uint64_t cycle_bytes = 4 * KiB;
constexpr std::uint64_t cache_line_bytes = 64;

using Chunk = std::array<std::uint8_t, 4 * KiB>;

std::uint64_t slots_for(const PerftestSettings& settings, std::uint64_t stride) {
  return measures_bandwidth(settings.test) ? std::max<std::uint64_t>(1, cycle_bytes / stride) : 1;
}

std::uint32_t receive_depth(const PerftestSettings& settings) {
  return opcode_of(settings.test) == Opcode::send ? settings.rx_depth : 1;
}

bool goes_inline(const PerftestSettings& settings) {
  return !hca::is_read_or_atomic(opcode_of(settings.test)) && settings.size <= settings.inline_size;
}

}  // namespace

Opcode opcode_of(PerftestKind test) {
  using enum PerftestKind;
  if (test == write_lat || test == write_bw) return Opcode::rdma_write;
  if (test == send_lat || test == send_bw) return Opcode::send;
  return uses_atomics(test) ? Opcode::fetch_add : Opcode::rdma_read;
}

Program::Program(System& system, NodeIndex node, const PerftestSettings& settings)
    : system_{system},
      node_{system.node(node)},
      settings_{settings},
      stride_{round_up<std::uint64_t>(std::max(settings.size, 1U), cache_line_bytes)},
      slots_{slots_for(settings, stride_)},
      context_{node_.device().open_context()},
      region_{context_.make_region(2 * std::max(stride_, cycle_bytes),
                                   verbs::Access::local_write | hca::remote_rights)},
      send_cq_{context_.create_cq(settings.tx_depth)},
      receive_cq_{context_.create_cq(receive_depth(settings))},
      qp_{context_.create_qp({.send_cq = &send_cq_,
                              .receive_cq = &receive_cq_,
                              .capacity = {.send_requests = settings.tx_depth,
                                           .receive_requests = receive_depth(settings),
                                           .send_sges = 1,
                                           .inline_bytes = settings.inline_size},
                              .blueflame = settings.blueflame})} {
  fill_source();
}

// No byte is zero, so one that never arrived shows in the sink. So does one in the wrong place.
void Program::fill_source() {
  sim::Random random{system_.scenario().seed, raw(node_.lid())};
  const std::uint64_t length = region_.length / 2;
  Chunk chunk{};
  for (std::uint64_t done = 0; done < length; done += chunk.size()) {
    for (std::size_t at = 0; at < chunk.size(); at += sizeof(std::uint64_t)) {
      boost::endian::store_little_u64(&chunk.at(at), random.next() | 0x0101'0101'0101'0101);
    }
    memory().write(source() + done, ConstBytes{chunk}.first(std::min(length - done, chunk.size())));
  }
}

void Program::connect(Program& client, Program& server) {
  client.peer_ = &server;
  server.peer_ = &client;
  // The rest of perftest's choices are these settings' defaults.
  const verbs::ConnectionSettings settings{.path_mtu = client.system_.scenario().fabric.mtu};
  connect_pair(
      {client.node_, client.qp_, within_read_limits(settings, client.node_, server.node_)},
      {server.node_, server.qp_, within_read_limits(settings, server.node_, client.node_)});
}

host::VirtualAddress Program::source(std::uint64_t number) const {
  return region_.address + offset_of(number);
}

host::VirtualAddress Program::sink(std::uint64_t number) const {
  return source(number) + region_.length / 2;
}

verbs::SendRequest Program::request(std::uint64_t number, bool signaled) const {
  const Opcode opcode = opcode_of(settings_.test);
  const bool fetches = hca::is_read_or_atomic(opcode);
  const host::VirtualAddress local = fetches ? sink(number) : source(number);
  const host::VirtualAddress remote = fetches ? peer_->source(number) : peer_->sink(number);
  return {.id = number,
          .opcode = opcode,
          .local = {verbs::Sge{raw(local), settings_.size, region_.key}},
          .remote = {raw(remote), peer_->region_.key},
          .swap_or_add = 1,
          .signaled = signaled,
          .inline_data = goes_inline(settings_)};
}

void Program::post(std::span<const verbs::SendRequest> list) {
  verbs::require(qp_.post_sends(list), "post a send request");
}

std::uint64_t Program::await_send() { return await(send_cq_, "a send completion").id; }

std::optional<std::uint64_t> Program::poll_send() {
  if (!send_cq_.has_completion()) return std::nullopt;
  return await_send();
}

void Program::post_receives() {
  const std::uint64_t due =
      std::min(receives_completed_ + settings_.rx_depth, settings_.iterations);
  for (; receives_posted_ < due; ++receives_posted_) {
    const verbs::Sge buffer{raw(sink(receives_posted_)), settings_.size, region_.key};
    verbs::require(qp_.post_receive({receives_posted_, {buffer}}), "post a receive");
  }
}

void Program::await_receive() {
  const verbs::Completion completion = await(receive_cq_, "a receive completion");
  if (completion.id != receives_completed_ || completion.length != settings_.size) {
    throw Failure{fmt::format("{} expected message {} of {} B, but got message {} of {} B",
                              node_.name(), receives_completed_, settings_.size, completion.id,
                              completion.length)};
  }
  ++receives_completed_;
}

verbs::Completion Program::await(verbs::Cq& cq, std::string_view what) {
  const std::array cqs{&cq};
  context_.wait({.cqs = cqs, .what = what});
  const verbs::Completion completion = cq.poll().value();
  if (completion.status == verbs::Status::success) return completion;
  throw Failure{fmt::format("on {}, {} of message {} has status {}{}", node_.name(), what,
                            completion.id + 1, sim::name_of(completion.status),
                            as_details(system_.key_historian().explain()))};
}

void Program::verify_sink() const {
  Chunk sent{};
  Chunk arrived{};
  for (std::uint64_t slot = 0; slot < std::min(slots_, settings_.iterations); ++slot) {
    for (std::uint64_t done = 0; done < settings_.size; done += sent.size()) {
      const std::size_t length = std::min(settings_.size - done, sent.size());
      peer_->memory().read(peer_->source(slot) + done, Bytes{sent}.first(length));
      memory().read(sink(slot) + done, Bytes{arrived}.first(length));
      if (sent == arrived) continue;
      throw Failure{fmt::format("the data that reached {} is wrong from byte {} of a message",
                                node_.name(),
                                done + (std::ranges::mismatch(sent, arrived).in1 - sent.begin()))};
    }
  }
}

}  // namespace hcasim::scenarios::perftest
