#include "scenarios/engine/grammar/grammar.h"
#include "scenarios/engine/grammar/limits.h"
#include "scenarios/engine/scenario_script.h"

namespace hcasim::scenarios::grammar {
namespace {

Form object(std::string_view section, std::string_view meaning, const std::vector<Key>& own) {
  Form form{section,
            meaning,
            {needed("node", a(Shape::Kind::name), "The node that it is on"),
             {"pd", a(Shape::Kind::name),
              "Names a protection domain. By default, a node's objects share one"}}};
  form.keys.insert(form.keys.end(), own.begin(), own.end());
  return form;
}

std::vector<Key> queue_pair_keys() {
  using std::to_string;
  const QpSpec qp{};
  return {
      needed("peer", a(Shape::Kind::name), "The queue pair at the other end"),
      {"timeout", count(0, 31),
       "The wait for an ACK is 4.096us times 2 to this power. 0 is for ever",
       to_string(qp.timeout)},
      {"retry_count", count(0, 7), "Retries after a timeout or a NAK", to_string(qp.retry_count)},
      {"rnr_retry", count(0, 7), "Retries against a receiver that is not ready. 7 is endless",
       to_string(qp.rnr_retry)},
      {"min_rnr_timer", count(0, 31), "The code for the wait that its RNR NAKs ask for",
       to_string(qp.min_rnr_timer)},
      {"depth", count(1), "Of each queue, up to the card's limit", to_string(qp.depth)},
      {"srq", a(Shape::Kind::name), "The SRQ that it takes its receives from"}};
}

std::vector<Form> object_forms() {
  const SrqSpec srq{};
  const RegionSpec region{};
  return {
      object("queue_pairs", "A script's RC queue pairs, by name", queue_pair_keys()),
      object("srqs", "A script's shared receive queues, by name",
             {{"depth", count(1), "The receives that it holds", std::to_string(srq.depth)},
              {"limit", count(), "One srq_limit_reached comes when fewer receives are left",
               std::to_string(srq.limit)}}),
      object(
          "regions", "A script's memory regions, by name",
          {needed("size", size(1, limits::region_bytes), "Its length"),
           {"access", choice<hca::Access>("ibv_access_").or_several(),
            "Its rights. remote_write and remote_atomic need local_write",
            std::string{sim::name_of(region.access)}},
           {"fill", count(0, 255), "The byte that it starts full of", std::to_string(region.fill)},
           choice_key("kind", region.kind, "Registered by its address, or by a list of pages")}),
      object("fast_regions", "A script's regions for fast registration, by name",
             {{"max_pages", count(1), "The most that it can map. By default, the card's limit"}}),
      object("windows", "A script's memory windows, by name",
             {{"type", count(1, 2), "Type 1, or type 2, which can be invalidated",
               std::to_string(raw(WindowSpec{}.type))}}),
  };
}

}  // namespace

Forms objects() {
  static const std::vector<Form> forms = object_forms();
  return forms;
}

}  // namespace hcasim::scenarios::grammar
