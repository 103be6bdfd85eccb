# A memory window lends a peer part of a region under a key of its own. Binding is a work request,
# so it is far cheaper than registering memory.
name: Memory windows
description: The life of a type 2 and of a type 1 window.

nodes:
  owner: {device: connectx3}
  guest: {device: connectx3}
queue_pairs:
  to_guest: {node: owner, peer: to_owner}
  to_owner: {node: guest, peer: to_guest}
regions:
  # The region needs mw_bind, and no remote rights: the window carries those.
  estate: {node: owner, size: 16KiB, access: [local_write, mw_bind]}
  gift: {node: guest, size: 1KiB, fill: 0x77}
windows:
  lease: {node: owner, type: 2}  # tied to the QP that binds it, and ended by invalidation
  pass: {node: owner, type: 1}   # good on any QP of its protection domain, until it is rebound

script:
  # As `remote`, a window's name means the key of its latest bind, and the first byte it covers.
  - bind_mw: {qp: to_guest, window: lease, region: estate, offset: 4KiB, length: 1KiB, access: [remote_write]}
  - expect_send: {qp: to_guest, opcode: bind_mw}
  - rdma_write: {qp: to_owner, region: gift, remote: lease}
  - expect_send: {qp: to_owner}
  - expect_memory: {region: estate, offset: 4KiB, length: 1KiB, fill: 0x77}

  # A region cannot go while a window is bound to it.
  - dereg: {key: estate, error: ebusy}

  # The guest hands the key back in a send. The owner's card invalidates it before the receive
  # completes.
  - recv: {qp: to_guest, region: estate, offset: 15KiB}
  - send: {qp: to_owner, region: gift, length: 64, invalidate: lease}
  - expect_recv: {qp: to_guest, length: 64, invalidated: lease}
  - expect_send: {qp: to_owner}

  # It can now be bound again, under the next tag. A zero-based window hides the owner's addresses.
  # This time the owner ends it.
  - bind_mw: {qp: to_guest, window: lease, region: estate, offset: 8KiB, access: [remote_write], zero_based: true}
  - expect_send: {qp: to_guest}
  - rdma_write: {qp: to_owner, region: gift, remote: lease, remote_offset: 1KiB}
  - expect_send: {qp: to_owner}
  - expect_memory: {region: estate, offset: 9KiB, length: 1KiB, fill: 0x77}
  - local_inv: {qp: to_guest, key: lease}
  - expect_send: {qp: to_guest, opcode: local_inv}

  # A type 1 window cannot be invalidated. A bind of no length takes its memory away.
  - bind_mw: {qp: to_guest, window: pass, region: estate, length: 1KiB, access: [remote_read]}
  - expect_send: {qp: to_guest}
  - rdma_read: {qp: to_owner, region: gift, remote: pass}
  - expect_send: {qp: to_owner}
  - expect_memory: {region: gift, fill: 0}
  - bind_mw: {qp: to_guest, window: pass, region: estate, length: 0}
  - expect_send: {qp: to_guest}

  - dealloc_mw: {key: lease}
  - dealloc_mw: {key: pass}
  - dereg: {key: estate}

expect:
  local_invalidates: {min: 1, max: 1}
  remote_invalidates: {min: 1, max: 1}
