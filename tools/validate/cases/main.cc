// hcasim-cases: `hcasim validate` runs this once to list the cases, and then once for each.
#include <link.h>

#include <cstdio>

#include "tools/validate/cases/catalogue.h"

namespace hcasim::validate {

void add_for_each_service(Catalogue& catalogue, const std::string& name, const std::string& summary,
                          void (*run)(Hosts&, ibv_qp_type)) {
  const auto add = [&](const char* suffix, ibv_qp_type type, unsigned needed) {
    catalogue.push_back({name + suffix, summary, [=](Hosts& hosts) { run(hosts, type); }, needed});
  };
  add("-rc", IBV_QPT_RC, needs::nothing);
  add("-uc", IBV_QPT_UC, needs::infiniband);
  add("-ud", IBV_QPT_UD, needs::infiniband);
}

namespace {

Catalogue all_cases() {
  Catalogue catalogue;
  for (const auto add : {add_transfer_cases, add_inline_cases, add_limit_cases, add_ring_cases,
                         add_refusal_cases, add_lifecycle_cases, add_error_cases, add_cq_cases,
                         add_srq_cases, add_xrc_cases, add_key_cases, add_mix_cases}) {
    add(catalogue);
  }
  return catalogue;
}

unsigned features_of(const Host& host) {
  unsigned features = host.is_iwarp() ? needs::iwarp | needs::invalidation : needs::infiniband;
  if (host.limits.max_srq > 0) features |= needs::srq;
  if (host.claims(IBV_DEVICE_XRC)) features |= needs::xrc;
  if (host.claims(IBV_DEVICE_MEM_WINDOW)) features |= needs::windows;
  if (host.claims(IBV_DEVICE_MEM_WINDOW_TYPE_2A | IBV_DEVICE_MEM_WINDOW_TYPE_2B)) {
    features |= needs::type_2_windows | needs::invalidation;
  }
  ibv_cq_init_attr_ex wanted{.cqe = 1};
  if (ibv_cq_ex* cq = ibv_create_cq_ex(host.context(), &wanted)) {
    features |= needs::extended_cq;
    ibv_destroy_cq(ibv_cq_ex_to_cq(cq));
  }
  return features;
}

// The first provider of the device's family that was loaded is the one that claims it.
std::string provider_of(const Host& host) {
  std::string family = host.context()->device->name;
  family.pop_back();
  if (family.ends_with('_')) family.pop_back();
  for (const link_map* object = _r_debug.r_map; object != nullptr; object = object->l_next) {
    const std::string_view path = object->l_name;
    if (path.substr(path.rfind('/') + 1).starts_with("lib" + family)) return std::string{path};
  }
  return {};
}

void list_cases(const Host& host) {
  fmt::print("{}\t{}\n", protocol::provider, provider_of(host));
  const unsigned features = features_of(host);
  for (const Case& each : all_cases()) {
    if ((each.needs & ~features) != 0) {
      fmt::print("{}\t{}\n", protocol::lacking, each.name);
    } else {
      fmt::print("{}\t{}\t{}\t{}\n", protocol::listed, each.name, each.mode, each.summary);
    }
  }
}

bool run_named(std::string_view name, std::uint32_t seed) {
  if (name == protocol::list_option) {
    list_cases(Host{0});
    return true;
  }
  for (const Case& each : all_cases()) {
    if (each.name != name) continue;
    Hosts hosts{seed};
    each.run(hosts);
    return true;
  }
  return false;
}

}  // namespace
}  // namespace hcasim::validate

int main(int argc, char** argv) {
  using namespace hcasim::validate;
  try {
    start_watchdog();
    const auto seed = static_cast<std::uint32_t>(argc == 3 ? std::stoul(argv[2]) : 0);
    if ((argc == 2 || argc == 3) && run_named(argv[1], seed)) {
      report_done();
      return 0;
    }
    std::fputs("usage: hcasim exec -- hcasim-cases --list | CASE [SEED]\n", stderr);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "hcasim-cases: %s\n", error.what());
  }
  return 2;
}
