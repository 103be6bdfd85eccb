# The fault of tavor_rq_late.yaml in a shared receive queue, where it also crosses connections.
# tavor_srq_prelinked.yaml is the cure.
name: A late-linked SRQ on Tavor
description: One client's message overwrites another's, and its sender is told of success.

nodes:
  server: {device: tavor, receive_linking: late}
  left: {device: tavor}
  right: {device: tavor}
srqs:
  pool: {node: server, depth: 4}
queue_pairs:
  from_left: {node: server, peer: l, srq: pool}
  from_right: {node: server, peer: r, srq: pool}
  l: {node: left, peer: from_left}
  r: {node: right, peer: from_right}
regions:
  ones: {node: left, size: 1KiB, fill: 1}
  twos: {node: right, size: 1KiB, fill: 2}
  first: {node: server, size: 1KiB}
  second: {node: server, size: 1KiB}

script:
  - recv: {srq: pool, region: first}
  - send: {qp: l, region: ones}
  - expect_recv: {qp: from_left}
  - expect_memory: {region: first, fill: 1}

  # The card takes WQE 0 again, though software has put it back on the free list.
  - recv: {srq: pool, region: second}
  - send: {qp: r, region: twos}
  - expect_send: {qp: r}
  - expect_memory: {region: first, fill: 2}
  - expect_memory: {region: second, fill: 0}

expect_findings: [tavor-recv-unlinked]
