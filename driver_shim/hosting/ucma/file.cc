// The table of commands, and those that concern IDs and their events.

#include "driver_shim/hosting/ucma/file.h"

#include "driver_shim/hosting/ucma/call.h"

namespace hcasim::hosting::ucma {
namespace {

Result<QpType> qp_type_of(const rdma_ucm_create_id& command) {
  switch (cm::PortSpace{command.ps}) {
    case cm::PortSpace::tcp: return QpType::rc;
    case cm::PortSpace::udp:
    case cm::PortSpace::ipoib: return QpType::ud;
    case cm::PortSpace::ib: return QpType{command.qp_type};
  }
  return Errno::einval;
}

Errno apply_option(Id& id, std::uint32_t name, ConstBytes value) {
  const bool is_byte = name == RDMA_OPTION_ID_TOS || name == RDMA_OPTION_ID_ACK_TIMEOUT;
  if (name > RDMA_OPTION_ID_ACK_TIMEOUT) return Errno::enosys;
  if (value.size() != (is_byte ? 1 : sizeof(int))) return Errno::einval;
  const bool on = !is_zero(value);
  switch (name) {
    case RDMA_OPTION_ID_REUSEADDR:
      if (on ? id.state == Id::State::listening : id.state != Id::State::idle) return Errno::einval;
      id.reuses_address = on;
      break;
    case RDMA_OPTION_ID_AFONLY:
      if (id.state > Id::State::bound) return Errno::einval;
      id.own_family_only = on;
      break;
    case RDMA_OPTION_ID_ACK_TIMEOUT:
      if (id.terms.qp_type != QpType::rc && id.terms.qp_type != QpType::xrc_send)
        return Errno::einval;
      id.terms.ack_timeout = value[0];
      break;
    default: break;  // Every type of service gets the same path.
  }
  return Errno::ok;
}

}  // namespace

Errno File::write(Caller& caller, ConstBytes command) {
  const auto header = from_bytes<rdma_ucm_cmd_hdr>(command);
  if (command.size() < sizeof header + header.in || header.cmd > RDMA_USER_CM_CMD_JOIN_MCAST)
    return Errno::einval;
  return run(header.cmd, {caller, command.subspan(sizeof header, header.in), header.out});
}

Errno File::run(std::uint32_t command, const Call& call) {
  switch (command) {
    case RDMA_USER_CM_CMD_CREATE_ID: return create_id(call);
    case RDMA_USER_CM_CMD_DESTROY_ID: return destroy_id(call);
    case RDMA_USER_CM_CMD_MIGRATE_ID: return migrate_id(call);
    case RDMA_USER_CM_CMD_GET_EVENT: return get_event(call);
    case RDMA_USER_CM_CMD_SET_OPTION: return set_option(call);
    case RDMA_USER_CM_CMD_BIND_IP: return bind(call);
    case RDMA_USER_CM_CMD_RESOLVE_IP: return resolve_address(call);
    case RDMA_USER_CM_CMD_RESOLVE_ROUTE: return resolve_route(call);
    case RDMA_USER_CM_CMD_QUERY_ROUTE: return query_route(call);
    case RDMA_USER_CM_CMD_LISTEN: return listen(call);
    case RDMA_USER_CM_CMD_CONNECT: return connect(call);
    case RDMA_USER_CM_CMD_ACCEPT: return accept(call);
    case RDMA_USER_CM_CMD_REJECT: return reject(call);
    case RDMA_USER_CM_CMD_NOTIFY: return notify(call);
    case RDMA_USER_CM_CMD_DISCONNECT: return disconnect(call);
    case RDMA_USER_CM_CMD_INIT_QP_ATTR: return init_qp_attr(call);
    case RDMA_USER_CM_CMD_JOIN_IP_MCAST: return join(call);
    case RDMA_USER_CM_CMD_LEAVE_MCAST: return leave(call);
    default: return Errno::enosys;
  }
}

Result<Id*> File::find(std::uint32_t number) const {
  Id* const id = registry_->find(number);
  if (id == nullptr) return Errno::enoent;
  if (id->queue != &events_) return Errno::einval;
  return id;
}

Errno File::create_id(const Call& call) {
  const auto command = call.read<rdma_ucm_create_id>();
  if (!command) return command.error();
  const Result<QpType> qp_type = qp_type_of(*command);
  if (!qp_type) return qp_type.error();
  Id& id = registry_->create(events_, command->uid, {cm::PortSpace{command->ps}, *qp_type});
  const Errno outcome = call.answer(command->response, rdma_ucm_create_id_resp{id.number});
  if (outcome != Errno::ok) registry_->destroy(id);
  return outcome;
}

Errno File::destroy_id(const Call& call) {
  return with_id<rdma_ucm_destroy_id>(call, [&](Id& id, const auto& command) {
    const Errno outcome = call.answer(command.response, rdma_ucm_destroy_id_resp{id.events_read});
    if (outcome == Errno::ok) registry_->destroy(id);
    return outcome;
  });
}

// It is written to the file that the ID goes to, and names the one that it leaves.
Errno File::migrate_id(const Call& call) {
  const auto command = call.read<rdma_ucm_migrate_id>();
  if (!command) return command.error();
  const Result<OpenFile> named = call.caller.named_file();
  if (!named) return Errno::enoent;
  const auto* const from = dynamic_cast<const File*>(named->device.get());
  if (from == nullptr) return Errno::einval;
  const Result<Id*> id = from->find(command->id);
  if (!id) return id.error();
  const Errno outcome = call.answer(command->response, rdma_ucm_migrate_resp{(*id)->events_read});
  if (outcome == Errno::ok) registry_->migrate(**id, events_);
  return outcome;
}

Errno File::get_event(const Call& call) {
  const auto command = call.read<rdma_ucm_get_event>();
  if (!command) return command.error();
  if (events_.empty()) return Errno::eagain;
  const Errno outcome = call.answer(command->response, registry_->peek(events_),
                                    offsetof(rdma_ucm_event_resp, reserved));
  if (outcome == Errno::ok) registry_->consume(events_);
  return outcome;
}

Errno File::set_option(const Call& call) {
  return with_id<rdma_ucm_set_option>(call, [&](Id& id, const auto& command) {
    if (command.level != RDMA_OPTION_ID) return Errno::enosys;
    std::array<std::uint8_t, sizeof(int)> room{};
    if (command.optlen > room.size()) return Errno::einval;
    const Bytes value = Bytes{room}.first(command.optlen);
    const Errno read = call.caller.process()->copy_in(host::VirtualAddress{command.optval}, value);
    return read == Errno::ok ? apply_option(id, command.optname, value) : read;
  });
}

}  // namespace hcasim::hosting::ucma
