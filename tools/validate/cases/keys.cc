// Windows and invalidation.
#include "tools/validate/cases/catalogue.h"
#include "tools/validate/fixture/posting.h"

namespace hcasim::validate {
namespace {

Owned<ibv_mw> make_window(const Host& host, ibv_mw_type type) {
  return make(
      "ibv_alloc_mw", [&] { return ibv_alloc_mw(host.pd(), type); }, "ibv_dealloc_mw",
      ibv_dealloc_mw);
}

// The responder does this, since the window is over its memory.
void bind_window(Link& link, ibv_mw* window, const ibv_mw_bind_info& range,
                 const std::vector<ibv_wc_status>& errors = {}) {
  Endpoint& owner = *link.responder;
  if (window->type == IBV_MW_TYPE_1) {
    ibv_mw_bind request{next_wr_id(), IBV_SEND_SIGNALED, range};
    must("ibv_bind_mw", [&] { return ibv_bind_mw(owner.qp(), window, &request); });
    Completion completion{.wr_id = request.wr_id, .opcode = IBV_WC_BIND_MW};
    if (!errors.empty()) completion.statuses = errors;
    owner.send_cq.expect(owner.qpn(), Side::send, completion);
    link.drain();
    return;
  }
  window->rkey = ibv_inc_rkey(window->rkey);
  link.turn_round();
  link.run({.opcode = IBV_WR_BIND_MW,
            .gather = {},
            .key = window->rkey,
            .window = window,
            .range = range,
            .errors = errors});
  link.turn_round();
}

Target open_window(Link& link, ibv_mw* window, unsigned access) {
  Host& host = link.responder->host;
  const ibv_sge buffer = host.take(8, 8);
  bind_window(link, window, {host.region(), buffer.addr, buffer.length, access});
  return {buffer, (access & IBV_ACCESS_ZERO_BASED) != 0 ? 0 : buffer.addr, window->rkey};
}

void invalidate_locally(Link& link, std::uint32_t key) {
  link.turn_round();
  link.run({.opcode = IBV_WR_LOCAL_INV, .gather = {}, .key = key});
  link.turn_round();
}

void invalidate_behind_fence(Link& link, std::uint32_t key) {
  link.turn_round();
  link.post({{IBV_WR_RDMA_READ},
             {.opcode = IBV_WR_LOCAL_INV,
              .gather = {},
              .flags = IBV_SEND_SIGNALED | IBV_SEND_FENCE,
              .key = key}});
  link.drain();
  link.turn_round();
}

void expect_denied(Link& link, const Target& target) {
  // On iWARP the requester learns only that the connection has ended.
  const bool is_iwarp = link.requester->host.is_iwarp();
  link.run(
      {.opcode = IBV_WR_RDMA_READ,
       .gather = {8},
       .target = target,
       .errors = {IBV_WC_REM_ACCESS_ERR, is_iwarp ? IBV_WC_WR_FLUSH_ERR : IBV_WC_REM_ACCESS_ERR}});
}

void window_rights(Hosts& hosts, ibv_mw_type type) {
  Link link{hosts};
  link.run(plain_send);
  const Owned<ibv_mw> window = make_window(hosts.server, type);
  std::vector<std::pair<unsigned, ibv_wr_opcode>> uses{{IBV_ACCESS_REMOTE_READ, IBV_WR_RDMA_READ},
                                                       {remote_rights, IBV_WR_RDMA_WRITE}};
  if (!hosts.server.is_iwarp()) {
    uses.emplace_back(IBV_ACCESS_REMOTE_ATOMIC, IBV_WR_ATOMIC_FETCH_AND_ADD);
  }
  if (type == IBV_MW_TYPE_2) {
    uses.emplace_back(remote_rights | IBV_ACCESS_ZERO_BASED, IBV_WR_RDMA_READ);
  }
  for (const auto& [access, opcode] : uses) {
    link.run({.opcode = opcode, .gather = {8}, .target = open_window(link, window.get(), access)});
    if (type == IBV_MW_TYPE_2) invalidate_locally(link, window->rkey);
  }
  expect_denied(link, open_window(link, window.get(), IBV_ACCESS_REMOTE_WRITE));
}

void unbind(Hosts& hosts, bool names_region) {
  Link link{hosts};
  link.run(plain_send);
  const Owned<ibv_mw> window = make_window(hosts.server, IBV_MW_TYPE_1);
  const Target target = open_window(link, window.get(), remote_rights);
  bind_window(
      link, window.get(),
      names_region ? ibv_mw_bind_info{hosts.server.region(), target.address} : ibv_mw_bind_info{});
  expect_denied(link, target);
}

void failed_bind(Hosts& hosts) {
  // On iWARP, Linux takes a bind's failure for a fault of the whole connection.
  const ibv_wc_status status = hosts.server.is_iwarp() ? IBV_WC_FATAL_ERR : IBV_WC_MW_BIND_ERR;
  const ibv_sge buffer = hosts.server.take(64);
  for (const bool may_bind : {false, true}) {
    const Owned<ibv_mr> region =
        hosts.server.expose(buffer, IBV_ACCESS_LOCAL_WRITE | (may_bind ? IBV_ACCESS_MW_BIND : 0));
    Link link{hosts};
    link.run(plain_send);
    const Owned<ibv_mw> window = make_window(hosts.server, IBV_MW_TYPE_1);
    const std::uint64_t length = may_bind ? 2 * buffer.length : buffer.length;
    bind_window(link, window.get(), {region.get(), buffer.addr, length, remote_rights}, {status});
  }
}

// iWARP can invalidate a region, and InfiniBand a type 2 window.
void invalidation(Hosts& hosts, const std::function<void(Link&, std::uint32_t)>& invalidate) {
  Link link{hosts, {.inline_bytes = 48}};
  link.run(plain_send);
  Owned<ibv_mr> region;
  Owned<ibv_mw> window;
  Target target{};
  if (hosts.server.is_iwarp()) {
    const ibv_sge buffer = hosts.server.take(8);
    region = hosts.server.expose(buffer, IBV_ACCESS_LOCAL_WRITE | remote_rights);
    target = {buffer, buffer.addr, region->rkey};
  } else {
    window = make_window(hosts.server, IBV_MW_TYPE_2);
    target = open_window(link, window.get(), remote_rights);
  }
  link.run({.opcode = IBV_WR_RDMA_READ, .gather = {8}, .target = target});
  invalidate(link, target.rkey);
  link.run(plain_send);
  expect_denied(link, target);
}

void invalidate_by_send(Hosts& hosts) {
  for (const unsigned flags : {0U, unsigned{IBV_SEND_SOLICITED}, unsigned{IBV_SEND_INLINE}}) {
    invalidation(hosts, [=](Link& link, std::uint32_t key) {
      link.run({.opcode = IBV_WR_SEND_WITH_INV, .flags = IBV_SEND_SIGNALED | flags, .key = key});
    });
  }
}

}  // namespace

void add_key_cases(Catalogue& catalogue) {
  catalogue.push_back({"window-1", "a type 1 window with each right",
                       [](Hosts& hosts) { window_rights(hosts, IBV_MW_TYPE_1); }, needs::windows});
  catalogue.push_back({"window-2", "a type 2 window with each right, and zero-based",
                       [](Hosts& hosts) { window_rights(hosts, IBV_MW_TYPE_2); },
                       needs::type_2_windows});
  catalogue.push_back({"window-unbind", "a bind of length 0",
                       [](Hosts& hosts) { unbind(hosts, true); }, needs::windows});
  catalogue.push_back({"window-unbind-null", "a bind of length 0 that names no region",
                       [](Hosts& hosts) { unbind(hosts, false); }, needs::windows});
  catalogue.push_back(
      {"window-error", "binds that the region does not allow", failed_bind, needs::windows});
  catalogue.push_back({"invalidate-local", "a local invalidation",
                       [](Hosts& hosts) { invalidation(hosts, invalidate_locally); },
                       needs::invalidation});
  catalogue.push_back({"invalidate-fenced", "the same with a fence, after a read",
                       [](Hosts& hosts) { invalidation(hosts, invalidate_behind_fence); },
                       needs::invalidation});
  catalogue.push_back(
      {"invalidate-send", "sends with invalidate", invalidate_by_send, needs::invalidation});
}

}  // namespace hcasim::validate
