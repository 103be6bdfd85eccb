# A script may post what it likes: the card is the judge. An error ends a connection, so each case
# has a pair of QPs to itself.
#
# Delete any `status:` below to see how hcasim explains a refusal that was not expected.
name: Six ways to misuse a key
description: What each end sees when a card refuses a key.

nodes:
  owner: {device: connectx3}
  guest: {device: connectx3}
queue_pairs:
  o1: {node: owner, peer: g1}
  g1: {node: guest, peer: o1}
  o2: {node: owner, peer: g2}
  g2: {node: guest, peer: o2}
  o3: {node: owner, peer: g3}
  g3: {node: guest, peer: o3}
  o4: {node: owner, peer: g4, pd: elsewhere}  # the other objects share their node's domain
  g4: {node: guest, peer: o4}
  o5: {node: owner, peer: g5}
  g5: {node: guest, peer: o5}
  o6: {node: owner, peer: g6}
  g6: {node: guest, peer: o6}
regions:
  vault: {node: owner, size: 4KiB, access: [local_write, remote_read, mw_bind]}
  tools: {node: guest, size: 64, fill: 0xff}
windows:
  hatch: {node: owner, type: 2}

script:
  # 1. A right that the key does not grant. The owner hears of it by an asynchronous event, and
  # whatever the guest posts afterwards is flushed.
  - rdma_write: {qp: g1, region: tools, remote: vault}
  - expect_send: {qp: g1, status: rem_access_err}
  - expect_event: {node: owner, type: qp_access_err}
  - rdma_read: {qp: g1, region: tools, remote: vault}
  - expect_send: {qp: g1, status: wr_flush_err}

  # 2. One byte past the end.
  - rdma_read: {qp: g2, region: tools, remote: vault, remote_offset: 4033}
  - expect_send: {qp: g2, status: rem_access_err}

  # 3. A key that was kept from an earlier bind. {name, tag} is an object's key with another tag.
  - chain:
      steps:
        - bind_mw: {qp: o3, window: hatch, region: vault, access: [remote_write], tag: 1, signaled: false}
        - local_inv: {qp: o3, key: hatch, signaled: false}
        - bind_mw: {qp: o3, window: hatch, region: vault, access: [remote_write], tag: 2}
  - expect_send: {qp: o3}
  - rdma_write: {qp: g3, region: tools, remote: {name: hatch, tag: 1}}
  - expect_send: {qp: g3, status: rem_access_err}

  # 4. A good key, through a QP of another protection domain.
  - rdma_read: {qp: g4, region: tools, remote: vault}
  - expect_send: {qp: g4, status: rem_access_err}

  # 5. A type 2 window, through a QP that did not bind it.
  - rdma_write: {qp: g5, region: tools, remote: hatch}
  - expect_send: {qp: g5, status: rem_access_err}

  # 6. Local keys are checked too. Nothing is sent, and the error completes even unsignalled.
  - send: {qp: g6, region: tools, length: 65, signaled: false}
  - expect_send: {qp: g6, status: loc_prot_err}

  # No byte moved.
  - expect_memory: {region: vault, fill: 0}
  - expect_memory: {region: tools, fill: 0xff}
