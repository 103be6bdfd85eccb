# The messages of tavor_rq_late.yaml, with a provider that links every slot of the ring to the next
# when it makes the queue.
name: A pre-linked receive queue on Tavor
description: Each message lands in its own buffer, though the queue runs empty between them.

nodes:
  client: {device: tavor}
  server: {device: tavor, receive_linking: prelinked}  # the default
queue_pairs:
  c: {node: client, peer: s}
  s: {node: server, peer: c}
regions:
  ones: {node: client, size: 1KiB, fill: 1}
  twos: {node: client, size: 1KiB, fill: 2}
  first: {node: server, size: 1KiB}
  second: {node: server, size: 1KiB}

script:
  - recv: {qp: s, region: first}
  - send: {qp: c, region: ones}
  - expect_recv: {qp: s}

  - recv: {qp: s, region: second}
  - send: {qp: c, region: twos}
  - expect_recv: {qp: s}
  - expect_memory: {region: first, fill: 1}
  - expect_memory: {region: second, fill: 2}

expect_findings: []
