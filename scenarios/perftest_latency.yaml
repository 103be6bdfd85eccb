# A workload takes the place of a script. `perftest` does what ib_write_lat and its relatives do,
# with their defaults, so its figures can be held against theirs.
name: Latency, as perftest measures it
description: Writes and sends give half a ping-pong. Reads give a whole round trip.

nodes:
  a: {device: connectx3, pcie: gen3x8}
  b: {device: connectx3, pcie: gen3x8}
fabric: {link: fdr, topology: switch, mtu: 2048}

workload:
  kind: perftest
  test: write_lat  # there is also atomic_lat, whose size is always 8
  client: a
  server: b
  iterations: 200

sweep:
  workload.test: [write_lat, send_lat, read_lat]
  # Writes of up to 220 B and sends of up to 236 B go inline. While the WQE fits the 256 B of
  # BlueFlame, the card reads neither it nor its data across PCIe.
  workload.size: [2, 128, 256, 4KiB]
