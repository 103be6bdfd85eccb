# `sweep` runs a scenario once for each combination of values. A key is the dotted path of any
# setting, a card's own parameters included (`hcasim devices connectx3` lists those).
# --set changes a setting from the command line, or pins a swept one:
#
#   hcasim run sweep --set regions.data.size=256KiB
name: What a local invalidate waits for
description: A local invalidate is strongly ordered, so it holds up the request behind it.

nodes:
  client: {device: connectx3, strong_ordering: acknowledged}
  server: {device: connectx3}
queue_pairs:
  c: {node: client, peer: s}
  s: {node: server, peer: c}
regions:
  data: {node: client, size: 4KiB}
  store: {node: server, size: 1MiB, access: [local_write, remote_write]}
fast_regions:
  spent: {node: client, max_pages: 1}

script:
  - repeat:
      count: 20
      steps:
        - fast_reg: {qp: c, fast_region: spent, region: data, length: 64, access: [remote_read]}
        - expect_send: {qp: c}
        - recv: {qp: s}
        - measure:
            name: delivery
            steps:
              - chain:
                  steps:
                    - rdma_write: {qp: c, region: data, remote: store, signaled: false}
                    - local_inv: {qp: c, key: spent, signaled: false}
                    - send: {qp: c}
              - expect_recv: {qp: s}
        - expect_send: {qp: c}

# Six points. The last key varies fastest.
sweep:
  regions.data.size: [64, 4KiB, 64KiB]
  nodes.client.strong_ordering: [acknowledged, transmitted]

# The first value of this key is the reference, and the others are shown as differences from it.
compare: nodes.client.strong_ordering
