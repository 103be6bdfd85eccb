# The comparison that tools/run prints. docs/invalidation.md explains its results.
name: iSER reads, send-with-invalidate against local invalidate
description: >
  The four ways to end a key's life after a 4 KiB read, on an idle connection and on a busy one.
  The costs of key operations are assumed, since none is published.

nodes:
  host: {device: connectx3}
  array: {device: connectx3}
fabric: {link: fdr, topology: switch, mtu: 2048}

workload:
  kind: iser
  initiator: host
  target: array
  operation: read
  io_size: 4KiB
  warmup: 200
  ios: 2000

sweep:
  # What a fast registration or a local invalidate waits for in the requests before it.
  # No source settles this, and it decides the result under load.
  nodes.host.strong_ordering: [acknowledged, transmitted]
  workload.queue_depth: [1, 32]
  workload.invalidation:
    - local_awaited   # NVMe-oF and NFS: the I/O completes when its local invalidate has
    - local_posted    # SRP: posted on the response, and not waited for
    - local_deferred  # iSER's fallback: posted when the key is next used
    - remote          # the response is a send-with-invalidate
compare: workload.invalidation
