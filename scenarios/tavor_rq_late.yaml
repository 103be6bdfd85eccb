# Tavor takes the address of the next receive WQE when it fetches one, and does not look again.
# A provider that writes that link only on posting the next receive, as libmthca did until 2008,
# works for as long as the queue never runs empty. tavor_rq_prelinked.yaml is the cure.
name: A late-linked receive queue on Tavor
description: The second message overwrites the first, and its sender is told of success.

nodes:
  client: {device: tavor}
  server: {device: tavor, receive_linking: late}
queue_pairs:
  c: {node: client, peer: s}
  s: {node: server, peer: c}
regions:
  ones: {node: client, size: 1KiB, fill: 1}
  twos: {node: client, size: 1KiB, fill: 2}
  first: {node: server, size: 1KiB}
  second: {node: server, size: 1KiB}

script:
  # The card fetches WQE 0 while its link is still zero.
  - recv: {qp: s, region: first}
  - send: {qp: c, region: ones}
  - expect_send: {qp: c}
  - expect_recv: {qp: s}
  - expect_memory: {region: first, fill: 1}

  # WQE 1 is linked too late. The card follows the zero back to WQE 0, and to its old buffer.
  # Its CQE names a WQE that is not posted, so an expect_recv would fail.
  - recv: {qp: s, region: second}
  - send: {qp: c, region: twos}
  - expect_send: {qp: c}
  - expect_memory: {region: first, fill: 2}
  - expect_memory: {region: second, fill: 0}

# The run passes only if exactly these rules are broken.
expect_findings: [tavor-recv-unlinked]
