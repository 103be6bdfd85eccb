#include "scenarios/engine/iser/target.h"

#include <fmt/format.h>

#include <algorithm>

#include "driver_shim/cm/connect.h"
#include "scenarios/engine/iser/rules.h"
#include "scenarios/engine/iser/target_limits.h"
#include "scenarios/engine/system.h"

namespace hcasim::scenarios::iser {
namespace {

// An initiator may send its next command before its card has acknowledged the last response.
std::uint32_t command_count(const IserSettings& settings) { return settings.queue_depth + 16; }

std::uint32_t requests_per_command(const verbs::DeviceAttributes& device,
                                   const IserSettings& settings) {
  return Transfers::max_requests(device, settings) + 1;
}

// As many as the send queue has room for, beside the login's response.
std::uint32_t context_count(const verbs::DeviceAttributes& device, const IserSettings& settings) {
  return std::min(command_count(settings),
                  (device.max_qp_wr - 1) / requests_per_command(device, settings));
}

Endpoint::Shape shape_for(const verbs::DeviceAttributes& device, const IserSettings& settings) {
  return {
      .send_requests = context_count(device, settings) * requests_per_command(device, settings) + 1,
      .send_sges = std::min(divide_up(settings.io_size, host::page_size), device.max_sge),
      .receive_buffers = command_count(settings),
      .receive_bytes = headers_bytes + settings.immediate_data};
}

std::uint32_t cq_capacity(const verbs::Context& context, const IserSettings& settings) {
  const auto sessions = static_cast<std::uint32_t>(settings.initiators.size());
  return sessions * completions_per_initiator(context.attributes(), settings);
}

}  // namespace

std::uint32_t completions_per_initiator(const verbs::DeviceAttributes& target,
                                        const IserSettings& settings) {
  return Endpoint::max_completions(shape_for(target, settings));
}

TargetSession::TargetSession(verbs::Context& context, Poller& poller, Store& store,
                             const IserSettings& settings, Observers observers)
    : verbs_{context},
      poller_{poller},
      store_{store},
      settings_{settings},
      endpoint_{context, poller.cq(), shape_for(context.attributes(), settings), observers},
      responses_{context, context_count(context.attributes(), settings), headers_bytes},
      transfers_{context, settings, context_count(context.attributes(), settings)},
      numbers_{.stat_sn = first_stat_sn,
               .exp_cmd_sn = first_cmd_sn,
               .max_cmd_sn = first_cmd_sn + settings.queue_depth - 1},
      contexts_(context_count(context.attributes(), settings)) {
  for (std::uint32_t index = 0; index < contexts_.size(); ++index) {
    contexts_[index] = {.index = index,
                        .pages = context.host().address_space().allocate(settings.io_size)};
    idle_.push_back(&contexts_[index]);
  }
}

void TargetSession::accept(cm::Manager& manager, const cm::Connection& request,
                           std::span<Trail> trails) {
  trails_ = trails;
  const verbs::DeviceAttributes& device = verbs_.attributes();
  invalidates_ = target_invalidates(request.peer.private_data, device.memory_extensions);
  const CmHeader header = cm_header(invalidates_);
  const cm::Offer offer{
      .private_data = {header.bytes.begin(), header.bytes.end()},
      .responder_resources = 0,
      .initiator_depth = std::min(request.peer.responder_resources, device.max_qp_init_rd_atom),
      .rnr_retry = 7};
  require(cm::accept(manager, request, endpoint_.qp(), offer), "accept the connection");
}

void TargetSession::on_completion(const Arrival& arrival) {
  const verbs::Completion& completion = arrival.completion;
  if (completion.id == Endpoint::login_id) {
    if (!completion.is_send) on_login(completion);
  } else if (!completion.is_send) {
    on_command(arrival);
  } else if (Context& context = contexts_[completion.id]; context.fetching) {
    on_data_fetched(context, arrival);
  } else {
    idle_.push_back(&context);
    start_backlog();
  }
}

void TargetSession::on_login(const verbs::Completion& completion) {
  poller_.handle_pdu();
  const std::optional<std::uint32_t> offered =
      decode_login(endpoint_.received_login(completion), IscsiOpcode::login_request);
  if (!offered) throw Failure{"the initiator did not begin with a login"};
  poller_.handle_pdu();
  endpoint_.send_login(
      encode_login_response(std::min(*offered, settings_.immediate_data), numbers_));
}

void TargetSession::on_command(const Arrival& arrival) {
  poller_.handle_pdu();
  const Command command = check_command(arrival.completion);
  const auto buffer = static_cast<std::uint32_t>(arrival.completion.id);
  endpoint_.received().verify_data(buffer, command.immediate_bytes, command.lba * block_bytes);
  ++numbers_.exp_cmd_sn;
  arrival.charge(trail_of(command), Part::target);
  backlog_.push({command, buffer});
  start_backlog();
}

Command TargetSession::check_command(const verbs::Completion& completion) const {
  const std::optional<Command> command = decode_command(endpoint_.received_headers(completion));
  if (!command) throw Failure{"the initiator sent a PDU that is not a SCSI READ or WRITE"};
  if (command->cmd_sn != numbers_.exp_cmd_sn) {
    throw Failure{fmt::format("command {} arrived in place of command {}", command->cmd_sn,
                              numbers_.exp_cmd_sn)};
  }
  const bool fits = raw(command->itt) < trails_.size() && command->length <= settings_.io_size &&
                    command->immediate_bytes <= command->length &&
                    command->immediate_bytes == completion.length - headers_bytes;
  if (!fits || (command->immediate_bytes < command->length && !command->buffer)) {
    throw Failure{fmt::format("command {} does not describe its data", command->cmd_sn)};
  }
  return *command;
}

void TargetSession::start_backlog() {
  while (!backlog_.empty() && !idle_.empty()) {
    Context& context = *idle_.back();
    idle_.pop_back();
    context.received = backlog_.front();
    backlog_.pop();
    if (context.received.command.direction == Direction::write && rdma_part(context).length > 0) {
      fetch_data(context);
    } else {
      access_store(context);
    }
  }
}

// iSER has no R2T on the wire: the target just reads.
void TargetSession::fetch_data(Context& context) {
  const Time began = sim::now();
  Trail& trail = trail_of(context.received.command);
  chain_.clear();
  transfers_.add_read(context.index, rdma_part(context), context.received.command.buffer.value(),
                      chain_);
  chain_.last().id = context.index;
  chain_.last().signaled = true;
  context.fetching = true;
  endpoint_.post(chain_, trail, sim::Leg::send_completion);
  trail.add(Part::target, Chore::post_read, began, sim::now());
}

void TargetSession::on_data_fetched(Context& context, const Arrival& arrival) {
  context.fetching = false;
  verify_against_disk(verbs_.host(), rdma_part(context));
  arrival.charge(trail_of(context.received.command), Part::target);
  access_store(context);
}

// The store works on any number of commands at once, and needs no CPU.
void TargetSession::access_store(Context& context) {
  const Time done_at = sim::now() + settings_.target_service_time;
  trail_of(context.received.command).add(Part::target, Chore::access_store, sim::now(), done_at);
  store_.push({this, context.index, done_at});
}

void TargetSession::respond(Context& context) {
  const Time began = sim::now();
  const Command& command = context.received.command;
  poller_.handle_pdu();
  endpoint_.post_receive(context.received.buffer);
  ++numbers_.stat_sn;
  ++numbers_.max_cmd_sn;

  chain_.clear();
  if (command.direction == Direction::read) {
    fill_from_disk(verbs_.host(), rdma_part(context));
    transfers_.add_write(rdma_part(context), command.buffer.value(), chain_);
  }
  const bool invalidates = invalidates_ && command.buffer;
  verbs::SendRequest& send =
      chain_.add(invalidates ? hca::Opcode::send_with_inv : hca::Opcode::send);
  if (invalidates) send.invalidate = command.buffer->stag;
  send.id = context.index;
  send.signaled = true;
  send.local.push_back(
      responses_.write(context.index, encode(Response{.itt = command.itt, .numbers = numbers_})));
  endpoint_.post(chain_, trail_of(command), sim::Leg::execution);
  trail_of(command).add(Part::target, Chore::post_response, began, sim::now());
}

DataRange TargetSession::rdma_part(const Context& context) {
  const Command& command = context.received.command;
  const DataRange all{context.pages, command.length, command.lba * block_bytes};
  return all.after(command.immediate_bytes);
}

Target::Target(verbs::Context& context, const IserSettings& settings, Observers observers)
    : context_{context},
      settings_{settings},
      observers_{observers},
      poller_{context, cq_capacity(context, settings), settings.completion} {}

void Target::accept(cm::Manager& manager, const TrailsByInitiator& trails) {
  auto session = std::make_unique<TargetSession>(context_, poller_, store_, settings_, observers_);
  const cm::Connection& request = *manager.next_request(port);
  session->accept(manager, request, trails.at(request.peer_address.lid));
  const hca::Qpn qpn = session->qpn();
  sessions_.emplace(qpn, std::move(session));
}

void Target::serve() {
  for (;;) {
    const Time deadline = store_.empty() ? never : store_.front().done_at;
    if (deadline <= sim::now()) {
      const StoreAccess done = store_.front();
      store_.pop();
      done.session->on_store_done(done.context);
    } else if (const std::optional<Arrival> arrival = poller_.next("a command", deadline)) {
      sessions_.at(arrival->completion.qpn)->on_completion(*arrival);
    }
  }
}

}  // namespace hcasim::scenarios::iser
