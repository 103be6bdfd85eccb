#include "driver_shim/subnet/manager.h"

#include <algorithm>

#include "driver_shim/subnet/own_node.h"

namespace hcasim::subnet {

Manager::Manager(sim::Simulation& simulation, fabric::Network& network)
    : Stage{simulation.scheduler, Clock::continuous(), Role::timer},
      endpoint_{simulation, network.port(network.node_count() - 1),
                [this](const Peer& from, const Mad& mad) { receive(from, mad); }},
      own_node_{own_node(lid(), network.config().link)},
      administrator_{network.config().link} {
  administrator_.add(own_node_);
  network.link_up().attach([this](const fabric::LinkUp& event) { on_link_up(event.lid); });
}

// The port has been reset, and is in no group.
void Manager::on_link_up(Lid port) {
  administrator_.remove(port);
  Job& job = jobs_.insert_or_assign(port, Job{.activation = {port, lid()}}).first->second;
  prepare(job, Activation::start());
  job.next_try = scheduler().now() + start_delay;
  wake();
}

void Manager::tick(Time now) {
  std::erase_if(jobs_, [now](const auto& entry) {
    return entry.second.next_try <= now && entry.second.tries == max_tries;
  });
  for (auto& [port, job] : jobs_) {
    if (job.next_try <= now) transmit(port, job);
  }
}

Time Manager::next_wake() const {
  Time first = never;
  for (const auto& [port, job] : jobs_) first = std::min(first, job.next_try);
  return first;
}

void Manager::receive(const Peer& from, const Mad& mad) {
  if (from.interface == Interface::general_services) {
    for (const Mad& response : administrator_.answer(from.lid, mad)) endpoint_.send(from, response);
    return;
  }
  if (mad.get<Mad::management_class>() != MadClass::subnet) return;
  if (mad.get<Mad::response>()) on_response(mad);
  if (wants_response(mad)) endpoint_.send(from, answer_own_smp(own_node_, mad));
}

// A port that has no LID yet cannot say who it is, so only the transaction tells.
void Manager::on_response(const Mad& response) {
  const auto found = std::ranges::find_if(jobs_, [&](const auto& entry) {
    return entry.second.request.template get<Mad::transaction>() ==
           response.get<Mad::transaction>();
  });
  if (found == jobs_.end()) return;

  auto& [port, job] = *found;
  const std::optional<Mad> next = job.activation.after(response);
  // Before the port is active, since that is when its host starts to ask.
  if (const Node* node = job.activation.node()) administrator_.add(*node);
  if (next && job.requests < max_requests) {
    prepare(job, *next);
    transmit(port, job);
  } else {
    jobs_.erase(found);
  }
  wake();
}

void Manager::prepare(Job& job, const Mad& request) {
  job.request = request;
  job.request.set<Mad::transaction>(++transactions_);
  job.tries = 0;
  ++job.requests;
}

void Manager::transmit(Lid port, Job& job) {
  job.next_try = scheduler().now() + first_timeout * (1U << job.tries++);
  endpoint_.send({Interface::subnet_management, port}, job.request);
}

}  // namespace hcasim::subnet
