# Frozen: every release must read this file as it is. Never update it.
hcasim: baseline
format: 1

tolerances:
  latency_mean_us: {relative: 1%, absolute: 0.05}
  "*_misses":
    relative: 0.5

scenarios:
  iser/reads.yaml:
    name: "Reads: \"small\" ones"
    points:
      workload.io_size=4KiB, workload.queue_depth=1:
        latency_mean_us: 8.25
        qp_cache_misses: 4
        breakdown_us.wire: 1.5e-05
        negotiated.invalidation: remote
  ping.yaml:
    name: ping
    points:
      (no sweep):
        packets: 2
