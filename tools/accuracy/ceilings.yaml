# The most that each group's absolute errors may be, in per cent. Written by
# `tools/accuracy/run --record`. A commit that raises one says why.
version: 1
ceilings:
  latency.fit: {mean: 1.4, worst: 3.1}
  latency.check: {mean: 1.7, worst: 2.7}
  bandwidth.fit: {mean: 1.1, worst: 2.1}
  bandwidth.check: {mean: 1.1, worst: 3.2}
  fdr10_latency.check: {mean: 1.3, worst: 1.3}
  fdr_latency.check: {mean: 12.0, worst: 12.0}
  fdr10_bandwidth.check: {mean: 0.5, worst: 0.5}
  fdr_bandwidth.check: {mean: 0.7, worst: 0.7}
  small_messages.fit: {mean: 4.8, worst: 23.2}
  small_messages.check: {mean: 11.1, worst: 33.2}
  doorbells.fit: {mean: 1.9, worst: 3.3}
  card_rates.fit: {mean: 12.1, worst: 50.4}
  qp_cache.fit: {mean: 17.0, worst: 39.5}
  mpt_cache.fit: {mean: 5.5, worst: 13.4}
  mtt_cache.fit: {mean: 7.7, worst: 24.9}
  registration.fit: {mean: 0.9, worst: 1.9}
  infinihost_latency.fit: {mean: 11.4, worst: 28.2}
  infinihost_bandwidth.fit: {mean: 2.0, worst: 3.1}
  stand_ins.check: {mean: 13.7, worst: 41.1}
