# The messages of tavor_srq_late.yaml, with a provider that keeps the SRQ's free list linked for the
# card. It never posts the list's last slot, so a posted WQE always names the next to be posted.
name: A pre-linked SRQ on Tavor
description: Each message lands in its own buffer, also once the free list has changed its order.

nodes:
  server: {device: tavor, receive_linking: prelinked}  # the default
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

  - recv: {srq: pool, region: second}
  - send: {qp: r, region: twos}
  - expect_recv: {qp: from_right}
  - expect_memory: {region: first, fill: 1}
  - expect_memory: {region: second, fill: 2}

  # Polling the later completion first frees the slots out of order.
  - repeat:
      count: 10
      steps:
        - recv: {srq: pool, region: second}
        - recv: {srq: pool, region: first}
        - send: {qp: l, region: ones}
        - wait: 20us
        - send: {qp: r, region: twos}
        - expect_recv: {qp: from_right}
        - expect_recv: {qp: from_left}
        - expect_memory: {region: second, fill: 1}
        - expect_memory: {region: first, fill: 2}

expect_findings: []
