# Error paths are the least tested code in a verbs program, since a healthy card never takes them.
# These faults also work on programs of your own:
#
#   hcasim exec --scenario scenarios/card_faults.yaml -- PROGRAM
name: A card that goes wrong
description: A failed work request, a port that goes down for a while, and a fatal error.

nodes:
  client: {device: connectx3}
  server: {device: connectx3}

faults:
  - fail_request: {node: client, nth: 2, status: loc_qp_op_err}
  - port_down: {node: server, at: 100us, for: 200us}
  - device_fatal: {node: server, at: 1ms}

queue_pairs:
  doomed: {node: client, peer: bystander}
  bystander: {node: server, peer: doomed}
  c: {node: client, peer: s, timeout: 4}  # 66 us, so that seven retries outlast the outage
  s: {node: server, peer: c}
regions:
  data: {node: client, size: 1KiB, fill: 7}
  store: {node: server, size: 1KiB, access: [local_write, remote_write]}

script:
  # The chosen request fails, which breaks its QP and flushes what follows.
  - repeat: {count: 3, steps: [rdma_write: {qp: doomed, region: data, remote: store}]}
  - expect_send: {qp: doomed}
  - expect_send: {qp: doomed, status: loc_qp_op_err}
  - expect_send: {qp: doomed, status: wr_flush_err}

  # Unlike link_down, port_down tells the software. A connection survives it by retrying.
  - expect_event: {node: server, type: port_err}
  - rdma_write: {qp: c, region: data, remote: store}
  - expect_event: {node: server, type: port_active}
  - expect_send: {qp: c}

  # A dead card answers nothing.
  - expect_event: {node: server, type: device_fatal}
  - rdma_write: {qp: c, region: data, remote: store}
  - expect_send: {qp: c, status: retry_exc_err}
