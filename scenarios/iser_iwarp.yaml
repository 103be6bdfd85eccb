# On iWARP the response to an RDMA Read is a tagged write. To fetch a write's data, the target must
# therefore open its own buffer to the initiator by a fast registration, and close it afterwards.
name: iSER writes over iWARP, with and without read-with-invalidate
description: >
  The target closes its buffer by the read itself, or by a local invalidate that is fenced behind
  the read.

nodes:
  host: {device: x722}
  array: {device: x722}

workload:
  kind: iser
  initiator: host
  target: array
  operation: write
  io_size: 4KiB
  immediate_data: 0  # so that the target fetches all of it
  ios: 1000
  warmup: 100

sweep:
  workload.queue_depth: [1, 32]
  workload.sink_invalidation: [local_inv, read_with_inv]
compare: workload.sink_invalidation

expect:
  retransmits: {max: 0}
  key_exposure_mean_us: {max: 0}
