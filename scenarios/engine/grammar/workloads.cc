#include <fmt/format.h>

#include "scenarios/engine/grammar/grammar.h"
#include "scenarios/engine/grammar/limits.h"
#include "scenarios/engine/scenario_traffic.h"
#include "scenarios/engine/scenario_workloads.h"
#include "sim/units.h"

namespace hcasim::scenarios::grammar {
namespace {

using std::to_string;

Shape some_nodes() { return a(Shape::Kind::name).or_several(); }

std::vector<Key> iser_keys() {
  const IserSettings iser;
  return {
      needed("initiator", some_nodes(),
             "A node, a group, or a list of them. Each runs the whole load"),
      needed("target", a(Shape::Kind::name), "Another node"),
      choice_key("operation", iser.operation, "What each I/O does"),
      {"io_size", size(limits::sector_bytes, limits::io_bytes), "Of each I/O: a multiple of 512",
       sim::format_size(iser.io_size)},
      {"queue_depth", count(1, limits::commands), "I/Os in flight", to_string(iser.queue_depth)},
      {"ios", count(1, limits::operations), "I/Os measured", to_string(iser.ios)},
      {"warmup", count(0, limits::operations), "I/Os run first, and left out of every metric",
       to_string(iser.warmup)},
      choice_key("invalidation", iser.invalidation,
                 "Who ends a key's life after an I/O, and whether the I/O waits for that"),
      {"registration", choice<Registration>(),
       "How an I/O's buffer gets its key. By default, the first way that the card has"},
      choice_key("completion", iser.completion, "How software learns of completions"),
      {"target_service_time", a(Shape::Kind::time), "The storage's time for each I/O",
       sim::format_time(iser.target_service_time)},
      {"read_fraction", a(Shape::Kind::fraction), "The share of reads, if operation is mixed",
       fmt::to_string(iser.read_fraction)},
      {"immediate_data", size(0, limits::first_burst_bytes),
       "Write data sent with the command: a multiple of 512",
       sim::format_size(iser.immediate_data)},
      flag_key("always_register", iser.always_register,
               "If false, a buffer of one page goes under a global key"),
      {"signal_every", count(1, limits::commands), "One command in this many is signalled",
       to_string(iser.signal_every)},
      choice_key(
          "immediate_lkey", iser.immediate_lkey,
          "The lkey of immediate data. auto is dma if faults can make a command be sent again"),
      {"fmr_batch", count(1, limits::commands), "The fewest FMRs that are unmapped together",
       to_string(iser.fmr_batch)},
      choice_key("sink_invalidation", iser.sink_invalidation,
                 "How an iWARP target closes the buffer into which it reads")};
}

std::vector<Key> perftest_keys() {
  const PerftestSettings perftest;
  return {
      needed("test", choice<PerftestKind>(), "The program to follow"),
      needed("client", a(Shape::Kind::name), "The node that starts each exchange"),
      needed("server", a(Shape::Kind::name), "Another node"),
      {"size", size(1),
       "Of a message. By default 2 for latency, 64KiB for bandwidth and 8 for atomics"},
      {"iterations", count(1, limits::operations),
       "Messages. By default 1000, or 5000 for write_bw"},
      {"tx_depth", count(1), "Requests in flight. By default 1 for latency, and 128 for bandwidth"},
      {"rx_depth", count(1), "Receives kept posted", to_string(perftest.rx_depth)},
      {"inline_size", size(),
       "The longest message sent inline. By default 220 for write_lat, 236 for send_lat, or else "
       "0"},
      {"cq_moderation", count(1),
       "One request in this many is signalled. It must divide a post_list above 1"},
      {"post_list", count(1), "Requests for each doorbell", to_string(perftest.post_list)},
      flag_key("blueflame", perftest.blueflame, "If false, a ConnectX-3 fetches every WQE")};
}

std::vector<Key> traffic_keys() {
  const TrafficSettings traffic;
  return {
      choice_key("pattern", traffic.pattern, "Which responders each requester has"),
      needed("from", some_nodes(), "The requesters: a node, a group, or a list of them"),
      {"to", some_nodes(), "The responders. By default, the requesters"},
      choice_key("operation", traffic.operation, "What each request does"),
      choice_key("transport", traffic.transport, "uc carries sends and writes, and ud only sends"),
      {"size", size(), "Of a message. By default 4KiB, 8 for atomics, or the MTU for UD"},
      flag_key("inline", traffic.inline_data, "Sends and writes carry their data in the WQE"),
      {"qps", count(1, limits::flows), "QPs between each requester and each of its peers",
       to_string(traffic.qps)},
      choice_key("qp_choice", traffic.qp_choice, "How a thread picks among its QPs that have room"),
      {"depth", count(1), "Requests in flight on each QP", to_string(traffic.depth)},
      {"window", count(1, limits::window),
       "Requests in flight on all of a thread's QPs. The default is raised to depth",
       to_string(traffic.window)},
      {"rx_depth", count(1), "Receives kept posted on each QP. By default, twice depth"},
      {"threads", count(1, limits::threads), "CPUs that post, or receive, on each node",
       to_string(traffic.threads)},
      {"post_list", count(1), "Requests for each doorbell", to_string(traffic.post_list)},
      {"signal_every", count(1), "One request in this many is signalled",
       to_string(traffic.signal_every)},
      {"regions", count(1, limits::regions), "On each responder. Each request draws one at random",
       to_string(traffic.regions)},
      {"region_size", size(1, limits::region_bytes),
       "Of each region. By default, size rounded up to 4KiB"},
      {"messages", count(1, limits::operations), "Measured, for each requester",
       to_string(traffic.messages)},
      {"warmup", count(0, limits::operations), "Further messages for each requester, run first",
       to_string(traffic.warmup)}};
}

std::vector<Form> workload_forms() {
  std::vector<Form> forms{
      {"iser", "Logs in to a target, and runs SCSI reads and writes", iser_keys()},
      {"perftest", "Follows the programs of that name", perftest_keys()},
      {"traffic", "Streams requests between any number of nodes", traffic_keys()}};
  const std::vector<std::string_view> kinds = names_of(forms);
  const Key kind = needed("kind", one_of({kinds.begin(), kinds.end()}), "Which workload this is");
  for (Form& form : forms) form.keys.insert(form.keys.begin(), kind);
  return forms;
}

}  // namespace

Forms workloads() {
  static const std::vector<Form> forms = workload_forms();
  return forms;
}

}  // namespace hcasim::scenarios::grammar
