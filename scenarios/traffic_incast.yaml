# Many clients write to one server. Its link is the bottleneck, so more clients add no bandwidth,
# and each waits longer. Credits hold the senders back, and nothing is lost.
name: Incast
description: Latency is from a post to its completion.

nodes:
  clients: {device: connectx3, count: 1}
  server: {device: connectx3}
fabric: {link: fdr, mtu: 4096}

workload:
  kind: traffic
  pattern: incast
  from: clients
  to: server
  size: 16KiB
  depth: 4
  messages: 40

sweep:
  nodes.clients.count: [1, 4, 16]
compare: nodes.clients.count

expect:
  retransmits: {max: 0}
  bandwidth_gbps: {max: 54.6}  # the link's data rate
