# InfiniHost has no fast registration and no invalidate request. Its iSER initiator maps each buffer
# as an FMR, by CPU stores, and ends a key by unmapping it and syncing the card with a command.
name: iSER with FMR on InfiniHost
description: Syncing for each I/O is slow. Syncing in batches leaves keys valid after their I/Os.

nodes:
  host: {device: arbel}
  array: {device: arbel}

workload:
  kind: iser
  initiator: host
  target: array
  registration: fmr  # the default on this card
  fmr_batch: 32
  ios: 1000

sweep:
  nodes.host.device: [tavor, arbel]
  workload.invalidation: [local_awaited, local_deferred]
compare: workload.invalidation

expect:
  local_invalidates: {max: 0}
  remote_invalidates: {max: 0}
