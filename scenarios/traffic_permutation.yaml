# Every node writes to one other, drawn from the seed. One switch carries that at the full rate of
# every link. On a fat tree, routes are fixed, so some flows meet on a link up and share it. Try more:
#
#   hcasim run traffic_permutation --set nodes.hosts.count=1024
name: A permutation, on one switch and on a fat tree
description: Bandwidth is that of all nodes together.

nodes:
  hosts: {device: connectx3, count: 16}  # hosts0 to hosts15
fabric: {link: fdr, mtu: 4096}

workload:
  kind: traffic
  pattern: permutation
  from: hosts
  size: 64KiB
  depth: 4
  messages: 20

sweep:
  fabric.topology: [switch, fat_tree]
compare: fabric.topology

expect:
  retransmits: {max: 0}
