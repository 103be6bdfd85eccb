# Several initiators on one target. docs/invalidation.md explains the results.
name: iSER reads from many initiators
description: >
  The initiators' rates add up until the target is the limit. From there on, the way in which they
  invalidate keys no longer changes the total.

nodes:
  # A group: the nodes hosts0, hosts1 and so on, all alike.
  hosts: {device: connectx3, count: 8}
  array: {device: connectx3}
fabric: {link: fdr, topology: switch, mtu: 2048}

workload:
  kind: iser
  # A node, a group, or a list of them such as [hosts, laptop]. Their cards may differ.
  # Each has a connection of its own. They share the target's one CPU, its card and its link.
  initiator: hosts
  target: array
  operation: read
  io_size: 4KiB
  # These three are for each initiator. IOPS are the total, and latencies are over all I/Os.
  queue_depth: 8
  warmup: 50
  ios: 400

sweep:
  nodes.hosts.count: [1, 2, 4, 8]
  workload.invalidation: [local_deferred, remote]
compare: workload.invalidation
