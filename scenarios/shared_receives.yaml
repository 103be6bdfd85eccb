# A server with many connections need not keep buffers posted for each. Its QPs can draw them from
# one shared receive queue (SRQ).
name: A shared receive queue
description: Two clients use up one pool of receives, and the server is warned in time to refill it.

nodes:
  server: {device: connectx3}
  left: {device: connectx3}
  right: {device: connectx3}

# With a `limit`, the card raises one event when fewer receives than that are left.
srqs:
  pool: {node: server, depth: 16, limit: 1}
queue_pairs:
  from_left: {node: server, peer: l, srq: pool, min_rnr_timer: 1}
  from_right: {node: server, peer: r, srq: pool}
  l: {node: left, peer: from_left}
  r: {node: right, peer: from_right}
regions:
  inbox: {node: server, size: 3KiB}
  ones: {node: left, size: 1KiB, fill: 1}
  twos: {node: right, size: 1KiB, fill: 2}

script:
  # A receive is posted to the SRQ, and completes on whichever QP its message came to.
  - recv: {srq: pool, region: inbox, length: 1KiB}
  - recv: {srq: pool, region: inbox, offset: 1KiB, length: 1KiB}
  - send: {qp: r, region: twos}
  - expect_recv: {qp: from_right, length: 1KiB}
  - send: {qp: l, region: ones}
  - expect_recv: {qp: from_left, length: 1KiB}
  - expect_memory: {region: inbox, length: 1KiB, fill: 2}
  - expect_memory: {region: inbox, offset: 1KiB, length: 1KiB, fill: 1}

  # The pool is empty. A sender is told that the receiver is not ready, and tries again until the
  # server has heard the warning and posted more.
  - send: {qp: l, region: ones}
  - expect_event: {node: server, type: srq_limit_reached}
  - wait: 20us
  - recv: {srq: pool, region: inbox, offset: 2KiB}
  - expect_recv: {qp: from_left, length: 1KiB}

expect:
  retransmits: {min: 1}
