# Faults strike chosen packets, counted from the end of connection set-up. To watch the recovery:
#
#   hcasim run faults --out out --pcap && wireshark out/point-0/wire.pcap
name: Recovery from a bad network
description: Loss, corruption and duplication change no data, and invalidate no key twice.

nodes:
  client: {device: connectx3}
  server: {device: connectx3}
fabric: {link: qdr, topology: direct, mtu: 1024}

faults:
  - drop: {from: client, packet: write, nth: 3}             # the next packet draws a NAK
  - corrupt: {from: server, packet: read_response, nth: 8}  # the last, so only a timeout shows it
  - duplicate: {packet: send_with_inv, nth: 1}
  - link_down: {at: 1ms}                                    # for good, since it has no duration

queue_pairs:
  # An acknowledgement is awaited for 4.096 us * 2^timeout. The default of 14 is 67 ms.
  c: {node: client, peer: s, timeout: 4, retry_count: 2}
  s: {node: server, peer: c}
regions:
  original: {node: client, size: 8KiB, fill: 0x3c}
  copy: {node: client, size: 8KiB}
  inbox: {node: server, size: 64}
  # Unlike an ordinary region, a physical one can be invalidated.
  store: {node: server, size: 8KiB, kind: physical, access: [local_write, remote_read, remote_write]}

script:
  - rdma_write: {qp: c, region: original, remote: store}
  - expect_send: {qp: c}
  - rdma_read: {qp: c, region: copy, remote: store}
  - expect_send: {qp: c}
  - expect_memory: {region: copy, fill: 0x3c}

  - recv: {qp: s, region: inbox}
  - send: {qp: c, region: original, length: 64, invalidate: store}
  - expect_recv: {qp: s, invalidated: store}
  - expect_send: {qp: c}

  # With the link gone, the retries run out.
  - wait: 1ms
  - send: {qp: c, region: original, length: 64}
  - expect_send: {qp: c, status: retry_exc_err}

expect:
  retransmits: {min: 3}
  remote_invalidates: {min: 1, max: 1}
