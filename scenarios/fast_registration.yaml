# Storage protocols register each I/O's buffer with a work request, and invalidate the key when the
# I/O is done. This script times one such exchange with each kind of invalidation.
name: Fast registration, ended locally and remotely
description: Register, let the peer write and answer, and wait until the key is dead.

nodes:
  initiator: {device: connectx3}
  target: {device: connectx3}
queue_pairs:
  i: {node: initiator, peer: t}
  t: {node: target, peer: i}
regions:
  buffer: {node: initiator, size: 64KiB}
  disk: {node: target, size: 16KiB, fill: 0xd1}

# A fast region is a key with room for a page list. It reaches no memory until it is registered.
fast_regions:
  io: {node: initiator, max_pages: 5}

script:
  # `measure` times its steps, and gives NAME_mean_us, NAME_p50_us and NAME_p99_us.
  - repeat:
      count: 100
      steps:
        - measure:
            name: local
            steps:
              # 16 KiB from this offset span five pages. Each registration takes the next tag.
              - fast_reg: {qp: i, fast_region: io, region: buffer, offset: 512, length: 16KiB, access: [local_write, remote_write]}
              - recv: {qp: i, region: buffer, offset: 32KiB}
              - expect_send: {qp: i, opcode: fast_reg}
              - rdma_write: {qp: t, region: disk, remote: io, signaled: false}
              - send: {qp: t, region: disk, length: 64, inline: true}
              - expect_recv: {qp: i, invalidated: none}
              - local_inv: {qp: i, key: io}
              - expect_send: {qp: i, opcode: local_inv}
        - expect_send: {qp: t}

  - repeat:
      count: 100
      steps:
        - measure:
            name: remote
            steps:
              - fast_reg: {qp: i, fast_region: io, region: buffer, offset: 512, length: 16KiB, access: [local_write, remote_write]}
              - recv: {qp: i, region: buffer, offset: 32KiB}
              - expect_send: {qp: i, opcode: fast_reg}
              - rdma_write: {qp: t, region: disk, remote: io, signaled: false}
              - send: {qp: t, region: disk, length: 64, inline: true, invalidate: io}
              - expect_recv: {qp: i, invalidated: io}
        - expect_send: {qp: t}

  - expect_memory: {region: buffer, offset: 512, length: 16KiB, fill: 0xd1}

expect:
  local_invalidates: {min: 100, max: 100}
  remote_invalidates: {min: 100, max: 100}
