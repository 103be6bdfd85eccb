# Start here. A scenario names its machines, the objects on them, and a script to run.
#
#   hcasim run basics
name: Sends, writes, reads and atomics
description: Each verb that moves data, once, with the completions that it gives.

# With no `fabric`, the nodes share one switch at the fastest rate that their cards have.
nodes:
  client: {device: connectx3}
  server: {device: connectx3}

# Each QP names its peer. The pairs are connected by CM messages before the script starts.
queue_pairs:
  to_server: {node: client, peer: to_client}
  to_client: {node: server, peer: to_server}

# A region is registered memory, every byte of which starts as `fill` (by default 0).
# Its `access` is [local_write] unless it says otherwise.
regions:
  message: {node: client, size: 8KiB, fill: 0x42}
  answer: {node: client, size: 8KiB}
  inbox: {node: server, size: 8KiB}
  shared: {node: server, size: 8KiB, access: [local_write, remote_read, remote_write]}
  counter: {node: server, size: 8, access: [local_write, remote_atomic]}

# Steps run in order. A post returns at once; an expect_ step waits for the next completion.
script:
  # A send needs a receive at the other end. `length` defaults to the rest of the region.
  - recv: {qp: to_client, region: inbox}
  - send: {qp: to_server, region: message, length: 100, immediate: 0xcafe}
  - expect_recv: {qp: to_client, length: 100, immediate: 0xcafe}
  - expect_send: {qp: to_server, opcode: send}
  - expect_memory: {region: inbox, length: 100, fill: 0x42}
  - expect_memory: {region: inbox, offset: 100, fill: 0}

  # A chain is posted with one doorbell. The write is not signalled, so only the read completes.
  - chain:
      steps:
        - rdma_write: {qp: to_server, region: message, remote: shared, signaled: false}
        - rdma_read: {qp: to_server, region: answer, remote: shared}
  - expect_send: {qp: to_server, opcode: rdma_read}
  - expect_memory: {region: answer, fill: 0x42}

  # An atomic works on eight bytes, and brings back what they held before.
  - compare_swap: {qp: to_server, region: answer, remote: counter, compare: 0, swap: 0x0707070707070707}
  - expect_send: {qp: to_server}
  - fetch_add: {qp: to_server, region: answer, remote: counter, add: 0x0101010101010101}
  - expect_send: {qp: to_server}
  - expect_memory: {region: answer, length: 8, fill: 7}
  - expect_memory: {region: counter, fill: 8}

# Bounds on the run's metrics, which count from the end of connection set-up.
expect:
  retransmits: {max: 0}
