# A client reads 64 bytes at a time, each from a region drawn at random. Once the server's keys
# outgrow its card's caches, most reads first wait for the card to fetch a key and a translation.
# results.json counts the misses. For many connections instead:
#
#   hcasim run traffic_many_keys --set workload.qps=4096 --set workload.qp_choice=random
name: Reads from many regions
description: One read at a time, from a post to its completion.

nodes:
  client: {device: connectx3}
  server: {device: connectx3}

workload:
  kind: traffic
  from: client
  to: server
  operation: read
  size: 64
  window: 1
  warmup: 500
  messages: 500

sweep:
  workload.regions: [1, 100, 5000]
compare: workload.regions

expect:
  retransmits: {max: 0}
