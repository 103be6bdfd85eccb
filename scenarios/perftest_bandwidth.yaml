# ib_write_bw and its relatives keep 128 requests in flight on one QP. Small messages show the
# message rate, and large ones the slower of the link and the PCIe slot. Try a narrower slot:
#
#   hcasim run perftest_bandwidth --set nodes.a.pcie=gen2x8
name: Bandwidth, as perftest measures it
description: From the first post to the last completion, counting payload only.

nodes:
  a: {device: connectx3, pcie: gen3x8}
  b: {device: connectx3, pcie: gen3x8}
fabric: {link: fdr, topology: switch, mtu: 4096}

workload:
  kind: perftest
  test: write_bw
  client: a
  server: b
  iterations: 500

sweep:
  workload.test: [write_bw, send_bw, read_bw]
  workload.size: [64, 4KiB, 64KiB]

expect:
  retransmits: {max: 0}
