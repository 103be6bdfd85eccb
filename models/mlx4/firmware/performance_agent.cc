#include "models/mlx4/firmware/performance_agent.h"

#include "models/mlx4/capabilities.h"

namespace hcasim::mlx4 {
namespace {

using hca::Counter;

ClassPortInfo class_port_info() {
  ClassPortInfo info;
  info.set<ClassPortInfo::base_version>(1);
  info.set<ClassPortInfo::class_version>(1);
  info.set<ClassPortInfo::has_extended_counters>(true);
  return info;
}

template <typename Attribute>
Attribute traffic_counters(const hca::Counters& counters) {
  Attribute all;
  all.template set<typename Attribute::port>(only_port);
  set_count<typename Attribute::words_sent>(all, counters[Counter::words_sent]);
  set_count<typename Attribute::words_received>(all, counters[Counter::words_received]);
  set_count<typename Attribute::packets_sent>(all, counters[Counter::packets_sent]);
  set_count<typename Attribute::packets_received>(all, counters[Counter::packets_received]);
  return all;
}

PortCounters port_counters(const hca::Counters& counters) {
  auto all = traffic_counters<PortCounters>(counters);
  set_count<PortCounters::link_downed>(all, counters[Counter::link_downed]);
  set_count<PortCounters::receive_errors>(all, counters[Counter::receive_errors]);
  set_count<PortCounters::send_discards>(all, counters[Counter::send_discards]);
  return all;
}

ExtendedPortCounters extended_port_counters(const hca::Counters& counters) {
  using Extended = ExtendedPortCounters;
  auto all = traffic_counters<Extended>(counters);
  const std::uint64_t sent = counters[Counter::multicast_sent];
  const std::uint64_t received = counters[Counter::multicast_received];
  all.set<Extended::multicast_sent>(sent);
  all.set<Extended::multicast_received>(received);
  all.set<Extended::unicast_sent>(counters[Counter::packets_sent] - sent);
  all.set<Extended::unicast_received>(counters[Counter::packets_received] - received);
  return all;
}

}  // namespace

std::uint16_t answer_performance_mad(Mad& mad, const hca::Counters& counters) {
  if (mad.get<Mad::method>() != Mad::get_method) return Mad::unsupported;
  switch (mad.get<Mad::performance_attribute>()) {
    case PerformanceAttribute::class_port_info: mad.set_data(class_port_info()); return 0;
    case PerformanceAttribute::port_counters: mad.set_data(port_counters(counters)); return 0;
    case PerformanceAttribute::port_counters_extended:
      mad.set_data(extended_port_counters(counters));
      return 0;
  }
  return Mad::unsupported;
}

}  // namespace hcasim::mlx4
