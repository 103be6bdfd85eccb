# When remote invalidation saves nothing. A write of up to `immediate_data` bytes travels inside
# its command, so the target never learns a key and has none to invalidate.
name: iSER writes and immediate data

nodes:
  host: {device: connectx3}
  array: {device: connectx3}

workload:
  kind: iser
  initiator: host
  target: array
  operation: write
  immediate_data: 8KiB  # the default of Linux's target; 0 turns it off
  ios: 500

sweep:
  workload.io_size:
    - 4KiB   # one page: sent under the DMA lkey, and nothing is registered
    - 8KiB   # two pages: registered to make one SGE of them, but the key stays at home
    - 16KiB  # the target reads the second half, and can invalidate the key
  workload.invalidation: [local_deferred, remote]
compare: workload.invalidation
