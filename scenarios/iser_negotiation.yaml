# `invalidation: remote` is only a wish. The initiator offers it in its connection request, and a
# target whose card lacks the memory management extensions declines. To see the exchange, add
# `--pcap --out DIR` and open a capture in Wireshark.
name: iSER with a target that cannot invalidate

nodes:
  host: {device: connectx3}
  array: {device: connectx3}

workload:
  kind: iser
  initiator: host
  target: array
  invalidation: remote
  operation: mixed
  read_fraction: 0.7
  io_size: 32KiB
  queue_depth: 4
  ios: 500
  completion: interrupt      # both ends sleep, rather than poll
  target_service_time: 20us  # a fast SSD, which works on several commands at once

# Any parameter that `hcasim devices connectx3` lists can be set, or swept, on a node.
sweep:
  nodes.array.memory_extensions: [false, true]
compare: nodes.array.memory_extensions

# Checked at every point. The exit status is 1 if a bound is broken.
expect:
  retransmits: {max: 0}
  latency_mean_us: {min: 20}
