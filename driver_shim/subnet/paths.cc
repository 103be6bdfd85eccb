#include "driver_shim/subnet/paths.h"

#include <algorithm>
#include <optional>

namespace hcasim::subnet {
namespace {

using Path = PathRecord;

Path path_between(const Node& from, const Node& to) {
  Path path;
  path.set<Path::sgid_prefix>(from.gid().prefix);
  path.set<Path::sgid_guid>(from.gid().guid);
  path.set<Path::slid>(from.lid());
  path.set<Path::dgid_prefix>(to.gid().prefix);
  path.set<Path::dgid_guid>(to.gid().guid);
  path.set<Path::dlid>(to.lid());
  path.set<Path::reversible>(true);
  path.set<Path::full_membership>(true);
  path.set<Path::partition>(default_partition);
  path.set<Path::mtu_selector>(Selector::exactly);
  path.set<Path::mtu>(std::min(from.mtu(), to.mtu()));
  path.set<Path::rate_selector>(Selector::exactly);
  path.set<Path::lifetime_selector>(Selector::exactly);
  path.set<Path::lifetime>(packet_lifetime);
  return path;
}

std::optional<Path> fit_path(Path path, std::uint8_t link_rate, const Query<Path>& query) {
  if (!query.agrees<Path::sgid_prefix, Path::sgid_guid, Path::slid, Path::dgid_prefix,
                    Path::dgid_guid, Path::dlid, Path::raw_traffic, Path::partition>(path)) {
    return std::nullopt;
  }
  const auto mtu = query.mtu().best_up_to(path.get<Path::mtu>(), mtu_scale());
  const auto rate = query.rate().best_up_to(link_rate, rate_scale());
  if (!mtu || !rate || !query.lifetime().is_met_by(packet_lifetime)) return std::nullopt;

  path.set<Path::mtu>(*mtu);
  path.set<Path::rate>(*rate);
  // The fabric treats all values of these alike.
  query.copy_to<Path::service_high, Path::service_low, Path::flow_label, Path::hop_limit,
                Path::traffic_class, Path::qos_class, Path::service_level>(path);
  return path;
}

}  // namespace

std::vector<PathRecord> find_paths(const Directory& directory, const Query<PathRecord>& query) {
  std::vector<PathRecord> paths;
  for (const auto& [slid, from] : directory.nodes) {
    for (const auto& [dlid, to] : directory.nodes) {
      const auto path = fit_path(path_between(from, to), directory.rate, query);
      if (path) paths.push_back(*path);
    }
  }
  return paths;
}

}  // namespace hcasim::subnet
