#include "scenarios/engine/iser/initiator.h"

#include <fmt/format.h>

#include "driver_shim/cm/connect.h"
#include "scenarios/engine/iser/rules.h"
#include "scenarios/engine/system.h"

namespace hcasim::scenarios::iser {
namespace {

using hca::Access;

// A local invalidate that an I/O waits for has its task's tag as its id. Others have these.
constexpr std::uint64_t command_id = std::uint64_t{1} << 32;
constexpr std::uint64_t drain_id = command_id + 1;

// An invalidation, a registration and the command.
constexpr std::uint32_t requests_per_io = 3;

// Under the DMA lkey each page of immediate data takes an SGE, and so do the headers.
std::uint32_t immediate_offer(const IserSettings& settings, const verbs::DeviceAttributes& device) {
  if (settings.immediate_lkey != ImmediateLkey::dma) return settings.immediate_data;
  return std::min(settings.immediate_data, (device.max_sge - 1) * host::page_size);
}

// Of random numbers: each initiator has its own mix of reads and writes.
constexpr std::uint64_t direction_stream(std::uint32_t initiator) {
  return std::uint64_t{initiator} << 32 | port;
}

// Each initiator has its own part of the disk, so data that reaches the wrong one shows.
std::uint64_t first_position(const IserSettings& settings, std::uint32_t initiator) {
  return initiator * (settings.warmup + settings.ios) * settings.io_size;
}

Endpoint::Shape shape_for(const IserSettings& settings, const verbs::DeviceAttributes& device) {
  constexpr std::uint32_t response_data_bytes = 128;
  const std::uint32_t immediate_pages =
      divide_up(std::min(immediate_offer(settings, device), settings.io_size), host::page_size);
  const bool gathers_pages = settings.immediate_lkey == ImmediateLkey::dma;
  const std::uint32_t ample =
      (requests_per_io + 1) * (settings.queue_depth + settings.signal_every + 4);
  return {.send_requests = std::min(ample, device.max_qp_wr),
          .send_sges = 1 + std::max(gathers_pages ? immediate_pages : 0, 1U),
          .receive_buffers = settings.queue_depth + 1,
          .receive_bytes = headers_bytes + response_data_bytes};
}

}  // namespace

Initiator::Initiator(verbs::Context& context, const IserSettings& settings, std::uint32_t index,
                     std::uint64_t seed, Observers observers, std::span<Trail> trails, Meter& meter)
    : context_{context},
      settings_{settings},
      index_{index},
      random_{seed, direction_stream(index)},
      breakdown_{observers.breakdown},
      trails_{trails},
      meter_{meter},
      poller_{context, Endpoint::max_completions(shape_for(settings_, context.attributes())),
              settings.completion},
      endpoint_{context, poller_.cq(), shape_for(settings_, context.attributes()), observers},
      commands_{context, settings.queue_depth, headers_bytes},
      agreement_{.registration = settings.initiators[index].registration},
      tasks_(settings.queue_depth),
      next_position_{first_position(settings, index)} {
  const std::uint64_t stride = round_up(settings.io_size, host::page_size);
  const host::VirtualAddress memory =
      context.host().address_space().allocate(stride * tasks_.size());
  keys_ = KeyPool::make(context, settings, agreement_.registration, memory, stride * tasks_.size());
  for (std::uint32_t tag = settings.queue_depth; tag-- > 0;) {
    tasks_[tag] = {.itt = Itt{tag},
                   .data = {.address = memory + tag * stride, .length = settings.io_size}};
    idle_.push_back(&tasks_[tag]);
  }
  if (!settings.always_register) {
    constexpr Access rights = Access::local_write | Access::remote_read | Access::remote_write;
    global_key_ = require(context.driver().register_dma_region(context.pd(), rights),
                          "register the global key");
  }
}

Agreement Initiator::connect(cm::Manager& manager, fabric::Lid target, std::uint32_t path_mtu) {
  // Neither the global key nor an FMR can be invalidated.
  const bool wants_remote = settings_.invalidation == Invalidation::remote;
  agreement_.offered_remote_invalidation =
      wants_remote && settings_.always_register && agreement_.registration != Registration::fmr;
  const CmHeader header = cm_header(agreement_.offered_remote_invalidation);
  const cm::Connection& connection =
      cm::connect(manager, endpoint_.qp(), {.lid = target, .port = port},
                  {.private_data = {header.bytes.begin(), header.bytes.end()},
                   .responder_resources = context_.attributes().max_qp_rd_atom,
                   .initiator_depth = 1,
                   .rnr_retry = 6,
                   .retry_count = 7,
                   .path_mtu = path_mtu});
  require(cm::outcome(connection), "connect to the target");

  if (initiator_expects_invalidation(connection.peer.private_data)) {
    agreement_.invalidation = Invalidation::remote;
  } else if (!wants_remote) {
    agreement_.invalidation = settings_.invalidation;
  }
  agreement_.target_initiator_depth = connection.peer.initiator_depth;
  log_in();
  return agreement_;
}

void Initiator::log_in() {
  const std::uint32_t offered = immediate_offer(settings_, context_.attributes());
  poller_.handle_pdu();
  endpoint_.send_login(encode_login_request(offered));
  for (int awaited = 2; awaited > 0; --awaited) {
    const verbs::Completion completion = poller_.next("the login response").value().completion;
    if (completion.is_send) continue;
    poller_.handle_pdu();
    const std::optional<std::uint32_t> granted =
        decode_login(endpoint_.received_login(completion), IscsiOpcode::login_response);
    if (!granted) throw Failure{"the target did not answer the login with a login response"};
    agreement_.immediate_bytes = std::min(*granted, offered);
    exp_stat_sn_ = first_stat_sn + 1;
  }
}

Time Initiator::run(std::uint64_t ios) {
  const Time began = sim::now();
  const Time idle_before = poller_.idle_time();
  unsubmitted_ = ios;
  submit();
  while (idle_.size() < tasks_.size()) on_completion(poller_.next("a response").value());
  return sim::now() - began - (poller_.idle_time() - idle_before);
}

void Initiator::drain() {
  constexpr std::string_view what = "the send queue to drain";
  while (endpoint_.qp().send_room() == 0) poller_.next(what);
  require(endpoint_.qp().post_send({.id = drain_id, .opcode = hca::Opcode::nop}), "post a NOP");
  while (poller_.next(what).value().completion.id != drain_id) continue;
}

void Initiator::submit() {
  for (; unsubmitted_ > 0 && !idle_.empty(); --unsubmitted_) {
    Task& task = *idle_.back();
    idle_.pop_back();
    const bool reads = settings_.operation == IoOperation::mixed
                           ? random_.chance(settings_.read_fraction)
                           : settings_.operation == IoOperation::read;
    task.direction = reads ? Direction::read : Direction::write;
    task.data.position = next_position_;
    next_position_ += task.data.length;
    task.submitted = sim::now();
    Breakdown::open(trail_of(task), task.submitted);
    submitted_.push(&task);
  }
  start_submitted();
}

// Each I/O in flight keeps a slot for its local invalidate, so that a response never waits for one.
void Initiator::start_submitted() {
  while (!submitted_.empty() && endpoint_.qp().send_room() >= in_flight_ + requests_per_io) {
    start(*submitted_.front());
    submitted_.pop();
  }
}

void Initiator::start(Task& task) {
  Time began = sim::now();
  const bool writes = task.direction == Direction::write;
  if (writes) fill_from_disk(context_.host(), task.data);
  const std::uint32_t immediate =
      writes ? std::min(task.data.length, agreement_.immediate_bytes) : 0;
  poller_.handle_pdu();

  chain_.clear();
  task.mapping = choose_mapping(task, immediate);
  const bool registers =
      task.mapping == Mapping::advertised || task.mapping == Mapping::unadvertised;
  const Time taken_at = sim::now();
  task.pooled = registers ? &keys_->take(task.data, chain_, trail_of(task)) : nullptr;
  if (registers && chain_.empty()) {  // The pool has accounted for its own time.
    trail_of(task).add(Part::host_cpu, Chore::prepare_command, began, taken_at);
    began = sim::now();
  }

  const Command command{.itt = task.itt,
                        .direction = task.direction,
                        .lba = task.data.position / block_bytes,
                        .length = task.data.length,
                        .immediate_bytes = immediate,
                        .buffer = advertise(task, immediate),
                        .cmd_sn = static_cast<std::uint32_t>(first_cmd_sn + commands_sent_),
                        .exp_stat_sn = exp_stat_sn_};
  verbs::SendRequest& send = chain_.add(hca::Opcode::send);
  send.id = command_id;
  send.signaled = ++commands_sent_ % settings_.signal_every == 0;
  send.local.push_back(commands_.write(raw(task.itt), encode(command)));
  if (immediate > 0) attach_immediate_data(task, immediate, send.local);

  endpoint_.post(chain_, trail_of(task), sim::Leg::execution);
  trail_of(task).add(Part::host_cpu, Chore::post_command, began, sim::now());
  task.awaits_response = true;
  ++in_flight_;
}

// Linux sends immediate data from one SGE, so it registers a buffer of several pages even when the
// target will never see the key.
Mapping Initiator::choose_mapping(const Task& task, std::uint32_t immediate_bytes) const {
  if (immediate_bytes == task.data.length) {
    const bool has_lkey = task.data.is_one_segment() || keys_->standing_lkey();
    return has_lkey ? Mapping::immediate : Mapping::unadvertised;
  }
  return global_key_ && task.data.is_one_segment() ? Mapping::global_key : Mapping::advertised;
}

std::optional<Advertisement> Initiator::advertise(const Task& task,
                                                  std::uint32_t immediate_bytes) const {
  const DataRange rest = task.data.after(immediate_bytes);
  if (task.mapping == Mapping::advertised) return {{task.pooled->key, raw(rest.address)}};
  if (task.mapping == Mapping::global_key) return {{global_key_.value(), raw(rest.bus_address())}};
  return std::nullopt;
}

void Initiator::attach_immediate_data(const Task& task, std::uint32_t bytes,
                                      verbs::SgeList& list) const {
  std::optional<hca::Key> lkey = keys_->standing_lkey();
  if (!lkey && task.pooled != nullptr) lkey = task.pooled->key;
  if (lkey && settings_.immediate_lkey != ImmediateLkey::dma) {
    list.push_back({raw(task.data.address), bytes, *lkey});
  } else {
    gather(list, task.data.first(bytes), context_.attributes().local_dma_lkey,
           endpoint_.qp().capacity().send_sges);
  }
}

void Initiator::on_completion(const Arrival& arrival) {
  const verbs::Completion& completion = arrival.completion;
  if (!completion.is_send) {
    on_response(arrival);
  } else if (completion.id == command_id) {
    start_submitted();
  } else {
    Task& task = tasks_[completion.id];
    arrival.charge(trail_of(task), Part::host_cpu);
    complete(task);
  }
}

void Initiator::on_response(const Arrival& arrival) {
  poller_.handle_pdu();
  const std::optional<Response> response =
      decode_response(endpoint_.received_headers(arrival.completion));
  if (!response) throw Failure{"the target sent a PDU that is not a SCSI response"};
  Task& task = check_response(*response, arrival.completion);
  task.awaits_response = false;
  exp_stat_sn_ = response->numbers.stat_sn + 1;

  const bool unmaps = agreement_.registration == Registration::fmr;
  const bool waits = !unmaps && invalidate_after_response(task);
  arrival.charge(trail_of(task), Part::host_cpu);
  if (unmaps) unmap_after_response(task);
  if (!waits) complete(task);
  endpoint_.post_receive(static_cast<std::uint32_t>(arrival.completion.id));
}

Initiator::Task& Initiator::check_response(const Response& response,
                                           const verbs::Completion& completion) {
  const std::uint32_t tag = raw(response.itt);
  TaskKey known{.exists = tag < tasks_.size() && tasks_[tag].awaits_response};
  if (known.exists && tasks_[tag].pooled != nullptr) known.registered = tasks_[tag].pooled->key;

  if (completion.invalidated) {
    const Verdict verdict = check_remote_invalidation(
        agreement_.invalidation == Invalidation::remote, known, *completion.invalidated);
    if (verdict != Verdict::accepted) {
      throw Failure{fmt::format("a response invalidated key {:#010x}, but {}",
                                raw(*completion.invalidated), explain(verdict))};
    }
    tasks_[tag].pooled->needs_invalidation = false;
  }
  if (!known.exists) throw Failure{fmt::format("a response's task tag, {}, names no task", tag)};
  if (response.status != ScsiStatus::good) {
    throw Failure{fmt::format("a command ended with SCSI status {:#04x}", raw(response.status))};
  }
  return tasks_[tag];
}

// Returns true if the I/O must wait for the invalidation. A key that is left valid here is
// invalidated when it is next taken from the pool.
bool Initiator::invalidate_after_response(Task& task) {
  const bool awaited = agreement_.invalidation == Invalidation::local_awaited;
  const bool posted = agreement_.invalidation == Invalidation::local_posted;
  if (task.pooled == nullptr || !(awaited || posted)) return false;
  chain_.clear();
  keys_->invalidate(*task.pooled, chain_, trail_of(task));
  if (posted) {
    endpoint_.post(chain_);
    return false;
  }
  chain_.last().id = raw(task.itt);
  chain_.last().signaled = true;
  endpoint_.post(chain_, trail_of(task), sim::Leg::send_completion);
  return true;
}

// Under the other policies, the pool unmaps FMRs in batches.
void Initiator::unmap_after_response(Task& task) {
  if (task.pooled == nullptr || agreement_.invalidation != Invalidation::local_awaited) return;
  keys_->invalidate(*task.pooled, chain_, trail_of(task));
}

// The completion callback.
void Initiator::complete(Task& task) {
  if (task.direction == Direction::read) verify_against_disk(context_.host(), task.data);
  std::optional<hca::Key> key;
  if (task.mapping == Mapping::global_key) key = global_key_;
  if (task.pooled != nullptr) {
    key = task.pooled->key;
    keys_->give_back(*task.pooled);
  }
  Path* path = meter_.place_for_path(sim::now() - task.submitted);
  meter_.add({.initiator = index_,
              .submitted = task.submitted,
              .completed = sim::now(),
              .parts = breakdown_.close(trail_of(task), sim::now(), path),
              .bytes = task.data.length,
              .mapping = task.mapping,
              .key = key});
  --in_flight_;
  idle_.push_back(&task);
  submit();
}

}  // namespace hcasim::scenarios::iser
