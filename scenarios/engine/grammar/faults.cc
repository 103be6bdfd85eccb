#include "scenarios/engine/grammar/grammar.h"
#include "scenarios/engine/scenario.h"

namespace hcasim::scenarios::grammar {
namespace {

std::vector<Key> packet_filter() {
  return {{"from", a(Shape::Kind::name), "Only packets from this node"},
          {"to", a(Shape::Kind::name), "Only packets to this node"},
          {"packet", choice<fabric::PacketKind>(), "Only packets of this kind"}};
}

Key nth(std::string_view thing) {
  return {"nth", count(1), "Which " + std::string{thing} + " it strikes, counting from 1", "1"};
}

Form mishap(fabric::Mishap kind, std::string_view meaning) {
  Form form{sim::name_of(kind), meaning, packet_filter()};
  form.keys.push_back(nth("matching packet"));
  form.keys.push_back({"rate", a(Shape::Kind::fraction),
                       "The chance that it strikes each matching packet, in place of nth"});
  if (kind == fabric::Mishap::delay) {
    form.keys.push_back(needed("by", a(Shape::Kind::time), "How long the packet is held"));
  }
  return form;
}

Form loss() {
  Form form{"loss", "Packets are lost at random", packet_filter()};
  form.keys.insert(form.keys.begin(), needed("rate", a(Shape::Kind::fraction),
                                             "The chance that each matching packet is lost"));
  return form;
}

std::vector<Form> fault_forms() {
  using fabric::Mishap;
  const Key victim = needed("node", a(Shape::Kind::name), "The node whose card it strikes");
  const Key start{"at", a(Shape::Kind::time), "When, from the end of connection set-up", "0"};
  const Key duration{"for", a(Shape::Kind::time), "How long it lasts. By default, for ever"};
  return {
      mishap(Mishap::drop, "A packet is lost"),
      mishap(Mishap::corrupt, "A packet arrives with a bad CRC"),
      mishap(Mishap::duplicate, "A packet arrives twice"),
      mishap(Mishap::delay, "A packet arrives late"),
      loss(),
      {"link_down",
       "A link carries nothing, and nobody is told",
       {{"node", a(Shape::Kind::name), "Whose link. By default, all"}, start, duration}},
      {"port_down",
       "A port raises port_err, carries nothing, and then raises port_active",
       {victim, start, duration}},
      {"device_fatal", "A card raises device_fatal, and does nothing more", {victim, start}},
      {"fail_request",
       "A work request moves no data, and completes with an error",
       {victim,
        nth("work request"),
        {"queue", one_of({"send", "recv"}), "The kind of queue whose requests count", "send"},
        {"status", choice<hca::Status>("ibv_wc_").without("success"), "What it completes with",
         std::string{sim::name_of(hca::WorkRequestFault{}.status)}}}},
      {"fail_verb",
       "A verb fails and has no effect. Only for hcasim exec",
       {victim,
        {"verb", choice<hosting::Verb>("ibv_"), "The verb whose calls count. By default, any"},
        nth("call"),
        {"error", choice<verbs::Errno>().without("ok"), "The errno that it fails with",
         std::string{sim::name_of(hosting::VerbFault{}.error)}}}},
  };
}

}  // namespace

Forms faults() {
  static const std::vector<Form> forms = fault_forms();
  return forms;
}

}  // namespace hcasim::scenarios::grammar
