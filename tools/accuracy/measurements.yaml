# Published measurements, and the scenarios that repeat them. docs/accuracy.md has the results.
#
# A series has a `scenario`, which `set` changes by dotted paths. Each row puts its `at` at the path
# `vary`, makes its own `set`, and compares the run's `metric` with its `value`. With `peak`, the
# metric is a percentage of that of a run with those further changes. A series that cannot be run
# says why in `skipped`. A perftest with no `iterations` gets enough of them to settle.
# With `shared_by`, the metric is divided among that many nodes.
#
# Tune parameters to `fit` rows only, and never to `check` rows or contrasts.
version: 1

sources:
  S01:
    title: "perftest -a sweeps on ConnectX-3 (stmatengss/useful_shell_instructions, tmp.sh)"
    address: https://github.com/stmatengss/useful_shell_instructions/blob/794183eb70743c922cd3432e820be970d1c18333/tmp.sh
  S03:
    title: "[PATCH V1 net-next 0/2] Add pgtable API to query if write combining is available (2014-10-05)"
    address: https://lore.kernel.org/all/1412497342-12451-1-git-send-email-ogerlitz@mellanox.com/
  S05:
    title: "IB perf test questions (linux-rdma, 2010-07-14)"
    address: https://lore.kernel.org/all/4C3E1DDF.1090305@utah.edu/
  S06:
    title: "Enizaksoy/lab-baremetal-gpu-cluster, lab notes of 2026-01-19"
    address: https://github.com/Enizaksoy/lab-baremetal-gpu-cluster/tree/df2884ee99e93151c14089aab43a95d3b566e233
  S07:
    title: "InfiniBand installation notes for MLNX_OFED 5.0 (in Chinese, 2020)"
  S08:
    title: "Wiki page \"Infiniband性能测试\" (2023-06-06)"
  S09:
    title: "InfiniBand study notes (in Chinese)"
  S11:
    title: "SDSC Comet Cloudmesh Tutorial (PEARC17)"
  S13:
    title: "[PATCH v1 00/22] client-side NFS/RDMA patches proposed for v4.9 (2016-08-15)"
    address: https://lore.kernel.org/all/20160815195649.11652.32252.stgit@manet.1015granger.net/
  S14:
    title: "[PATCH for-next 00/10] iSER support for remote invalidate (2015-11-16)"
    address: https://lore.kernel.org/all/1447691861-3796-1-git-send-email-sagig@mellanox.com/
  S15:
    title: "Thread \"Unexpected issues with 2 NVME initiators\", message of 2017-03-12"
    address: https://lore.kernel.org/all/AM4PR0501MB278621363209E177A738D75FCB220@AM4PR0501MB2786.eurprd05.prod.outlook.com/
  S16:
    title: "Re: [PATCH 0/3] Fix request completion holes (2017-11-01)"
    address: https://lore.kernel.org/all/d9dcdb05-d001-53d8-7ed7-5fafc1709f4a@mellanox.com/
  S17:
    title: "NFS/RDMA results quoted in a linux-rdma message of 2015-07-24"
    address: https://lore.kernel.org/all/20150724162657.GA21473@obsidianresearch.com/
  S18:
    title: "RTRS v15 cover letter (2020-05-11)"
    address: https://lore.kernel.org/all/20200511135131.27580-1-danil.kipnis@cloud.ionos.com/
  S19:
    title: "Kalia, Kaminsky, Andersen: Using RDMA Efficiently for Key-Value Services (HERD), SIGCOMM 2014"
    address: https://github.com/StarryVae/RDMA-tutorial/tree/c760004e075adf0ac74108d6ad6ae883dc34caeb/paper/pdf
  S20:
    title: "Kalia, Kaminsky, Andersen: Design Guidelines for High Performance RDMA Systems, USENIX ATC 2016"
    address: https://www.usenix.org/system/files/conference/atc16/atc16_paper-kalia.pdf
  S21:
    title: "Kalia, Kaminsky, Andersen: FaSST, OSDI 2016"
    address: https://github.com/StarryVae/RDMA-tutorial/tree/c760004e075adf0ac74108d6ad6ae883dc34caeb/paper/pdf
  S22:
    title: "Tsai, Zhang: LITE Kernel RDMA Support for Datacenter Applications, SOSP 2017"
    address: https://github.com/StarryVae/RDMA-tutorial/tree/c760004e075adf0ac74108d6ad6ae883dc34caeb/paper/pdf
  S23:
    title: "Re: init of component openib returned failure (Open MPI users list, 2010-05-19)"
    address: https://www.open-mpi.org/community/lists/users/2010/05/13083.php
  S24:
    title: "Liu et al.: Performance Evaluation of InfiniBand with PCI Express (abstract only)"
    address: https://paperexplained.cn/articles/paper/detail/a5aa8d77a77a58daa7cb2ac12a73f8369943d54a
  S25:
    title: "rdma_bw output in a linux-rdma message of 2010-05-27"
    address: https://lore.kernel.org/all/4BFE35B7.80009@voltaire.com/
  S26:
    title: "Evaluating InfiniBand Performance with PCI Express, IEEE Micro 2005 (abstract only)"
    address: https://research.ibm.com/publications/evaluating-infiniband-performance-with-pci-express
  S27:
    title: "Neugebauer et al.: Understanding PCIe Performance for End Host Networking, SIGCOMM 2018"
    address: https://www.cl.cam.ac.uk/research/srg/netos/projects/pcie-bench/neugebauer2018understanding.pdf
  S28:
    title: "Preliminary performance results with Windows Server 2012 Beta and SMB Direct (2012-04-10)"
    address: https://blogs.technet.microsoft.com/josebda/2012/04/10/preliminary-performance-results-with-windows-server-2012-beta-and-smb-direct-smb-over-rdma/

# Targets are absolute errors in per cent.
groups:
  latency: {title: "S01: latency", target: {mean: 3, worst: 8}}
  bandwidth: {title: "S01: bandwidth from 1 KiB", target: {mean: 4}}
  fdr10_latency: {title: "S07-02: write latency, FDR10", target: {worst: 15}}
  fdr_latency: {title: "S08-01: read latency, FDR", target: {worst: 15}}
  fdr10_bandwidth: {title: "S07-01: write bandwidth, FDR10", target: {worst: 4}}
  fdr_bandwidth: {title: "S11-01: write bandwidth, FDR", target: {worst: 4}}
  small_messages: {title: "S01: one QP's rate below 1 KiB"}
  doorbells: {title: "S03: BlueFlame and doorbell"}
  card_rates: {title: "S19, S20: the whole card's rates"}
  qp_cache: {title: "S19, S21: the QP cache"}
  mpt_cache: {title: "S22: the MPT cache"}
  mtt_cache: {title: "S22: the MTT cache"}
  registration: {title: "S22: registration"}
  infinihost_latency: {title: "S23, S24, S26: InfiniHost latency"}
  infinihost_bandwidth: {title: "S24, S25: InfiniHost bandwidth"}
  stand_ins: {title: "S05, S06: another card or link, by a stand-in"}
  outlier: {title: "S09: an outlier, in no average", outlier: true}

shared:
  - &pair {client: {device: connectx3}, server: {device: connectx3}}
  - &perftest {kind: perftest, client: client, server: server}
  - &qdr {nodes: *pair, fabric: {link: qdr, mtu: 2048}, workload: *perftest}
  - &fdr10 {nodes: *pair, fabric: {link: fdr10, mtu: 2048}, workload: *perftest}
  - &fdr {nodes: *pair, fabric: {link: fdr, mtu: 2048}, workload: *perftest}
  - &arbel
    nodes: {client: {device: arbel}, server: {device: arbel}}
    fabric: {link: sdr, mtu: 2048}
    workload: *perftest
  - &iser
    nodes: *pair
    fabric: {link: fdr}
    workload: {kind: iser, initiator: client, target: server, ios: 20, warmup: 4}
  - &loaded_iser
    nodes: *pair
    fabric: {link: fdr}
    workload: {kind: iser, initiator: client, target: server, queue_depth: 32, ios: 640, warmup: 64}

series:
  write_lat:
    title: >-
      S01: write latency
    note: Run on QDR, which the top bandwidth implies. The slot and the switch are assumed.
    group: latency
    scenario: *qdr
    set: {workload.test: write_lat}
    vary: workload.size
    metric: latency_median_us
    unit: us
    rows:
      - {id: S01-01, use: fit, at: 2, value: 0.98}
      - {id: S01-02, use: check, at: 32, value: 1.04}
      - {id: S01-03, use: fit, at: 64, value: 1.09}
      - {id: S01-04, use: fit, at: 128, value: 1.22}
      - {id: S01-05, use: fit, at: 256, value: 1.84}
      - {id: S01-06, use: check, at: 512, value: 2.04}
      - {id: S01-07, use: fit, at: 1KiB, value: 2.42}
      - {id: S01-08, use: fit, at: 2KiB, value: 3.18}
      - {id: S01-09, use: check, at: 4KiB, value: 3.74}
      - {id: S01-10, use: fit, at: 16KiB, value: 7.08}
      - {id: S01-11, use: check, at: 64KiB, value: 19.97}
      - {id: S01-12, use: fit, at: 1MiB, value: 275.40}

  send_lat:
    title: >-
      S01: send latency
    group: latency
    scenario: *qdr
    set: {workload.test: send_lat}
    vary: workload.size
    metric: latency_median_us
    unit: us
    rows:
      - {id: S01-13, use: fit, at: 2, value: 1.07}
      - {id: S01-14, use: check, at: 32, value: 1.10}
      - {id: S01-15, use: fit, at: 64, value: 1.16}
      - {id: S01-16, use: fit, at: 128, value: 1.27}
      - {id: S01-17, use: fit, at: 256, value: 1.86}
      - {id: S01-18, use: check, at: 512, value: 2.05}
      - {id: S01-19, use: fit, at: 1KiB, value: 2.43}
      - {id: S01-20, use: fit, at: 2KiB, value: 3.20}
      - {id: S01-21, use: check, at: 4KiB, value: 3.77}
      - {id: S01-22, use: fit, at: 16KiB, value: 6.92}
      - {id: S01-23, use: check, at: 64KiB, value: 20.08}
      - {id: S01-24, use: fit, at: 1MiB, value: 275.47}

  read_lat:
    title: >-
      S01: read latency
    group: latency
    scenario: *qdr
    set: {workload.test: read_lat}
    vary: workload.size
    metric: latency_median_us
    unit: us
    rows:
      - {id: S01-25, use: fit, at: 2, value: 1.99}
      - {id: S01-26, use: check, at: 32, value: 2.00}
      - {id: S01-27, use: fit, at: 64, value: 2.02}
      - {id: S01-28, use: fit, at: 128, value: 2.05}
      - {id: S01-29, use: fit, at: 256, value: 2.13}
      - {id: S01-30, use: check, at: 512, value: 2.32}
      - {id: S01-31, use: fit, at: 1KiB, value: 2.70}
      - {id: S01-32, use: fit, at: 2KiB, value: 3.45}
      - {id: S01-33, use: check, at: 4KiB, value: 4.02}
      - {id: S01-34, use: fit, at: 16KiB, value: 7.19}
      - {id: S01-35, use: check, at: 64KiB, value: 20.00}
      - {id: S01-36, use: fit, at: 1MiB, value: 275.04}

  atomic_lat:
    title: >-
      S01: fetch-and-add latency
    group: latency
    scenario: *qdr
    set: {workload.test: atomic_lat}
    vary: workload.size
    metric: latency_median_us
    unit: us
    rows:
      - {id: S01-37, use: fit, at: 8, value: 2.34}

  write_bw:
    title: >-
      S01: write bandwidth
    group: bandwidth
    scenario: *qdr
    set: {workload.test: write_bw}
    vary: workload.size
    metric: bandwidth_gbps
    unit: MiB/s
    rows:
      - {id: S01-38, use: fit, at: 64, value: 315.43, group: small_messages}
      - {id: S01-39, use: fit, at: 256, value: 1292.44, group: small_messages}
      - {id: S01-40, use: check, at: 512, value: 2541.76, group: small_messages}
      - {id: S01-41, use: fit, at: 1KiB, value: 3441.93}
      - {id: S01-42, use: fit, at: 2KiB, value: 3556.86}
      - {id: S01-43, use: check, at: 4KiB, value: 3611.74}
      - {id: S01-44, use: check, at: 64KiB, value: 3636.20}
      - {id: S01-45, use: fit, at: 1MiB, value: 3666.12}

  send_bw:
    title: >-
      S01: send bandwidth
    group: bandwidth
    scenario: *qdr
    set: {workload.test: send_bw}
    vary: workload.size
    metric: bandwidth_gbps
    unit: MiB/s
    rows:
      - {id: S01-48, use: fit, at: 64, value: 327.86, group: small_messages}
      - {id: S01-49, use: fit, at: 256, value: 1229.07, group: small_messages}
      - {id: S01-50, use: check, at: 512, value: 2299.11, group: small_messages}
      - {id: S01-51, use: fit, at: 1KiB, value: 3039.98}
      - {id: S01-52, use: fit, at: 2KiB, value: 3352.00}
      - {id: S01-53, use: check, at: 4KiB, value: 3498.37}
      - {id: S01-54, use: check, at: 64KiB, value: 3653.23}
      - {id: S01-55, use: fit, at: 1MiB, value: 3662.15}

  read_bw:
    title: >-
      S01: read bandwidth
    group: bandwidth
    scenario: *qdr
    set: {workload.test: read_bw}
    vary: workload.size
    metric: bandwidth_gbps
    unit: MiB/s
    rows:
      - {id: S01-57, use: fit, at: 64, value: 285.54, group: small_messages}
      - {id: S01-58, use: fit, at: 256, value: 1135.64, group: small_messages}
      - {id: S01-59, use: check, at: 512, value: 2166.73, group: small_messages}
      - {id: S01-60, use: fit, at: 1KiB, value: 2784.15}
      - {id: S01-61, use: fit, at: 2KiB, value: 3278.80}
      - {id: S01-62, use: check, at: 4KiB, value: 3530.29}
      - {id: S01-63, use: check, at: 64KiB, value: 3659.01}
      - {id: S01-64, use: fit, at: 1MiB, value: 3666.65}

  write_rate:
    title: >-
      S01: write rate
    group: small_messages
    scenario: *qdr
    set: {workload.test: write_bw}
    vary: workload.size
    metric: message_rate_mops
    unit: Mops/s
    rows:
      - {id: S01-46, use: fit, at: 2, value: 5.128076}
      - {id: S01-47, use: check, at: 32, value: 7.794765}

  send_rate:
    title: >-
      S01: send rate
    group: small_messages
    scenario: *qdr
    set: {workload.test: send_bw}
    vary: workload.size
    metric: message_rate_mops
    unit: Mops/s
    rows:
      - {id: S01-56, use: fit, at: 8, value: 5.200191}

  read_rate:
    title: >-
      S01: read rate
    note: One test, inside and outside a container. No single value can match both.
    group: small_messages
    scenario: *qdr
    set: {workload.test: read_bw}
    vary: workload.size
    metric: message_rate_mops
    unit: Mops/s
    rows:
      - {id: S01-65, use: fit, at: 8, value: 4.551719}
      - {id: S01-66, use: fit, at: 8, value: 6.207736}

  atomic_rate:
    title: >-
      S01: fetch-and-add rate
    group: small_messages
    scenario: *qdr
    set: {workload.test: atomic_bw}
    vary: workload.size
    metric: message_rate_mops
    unit: Mops/s
    rows:
      - {id: S01-67, use: fit, at: 8, value: 2.446776}

  blueflame:
    title: >-
      S03: write latency with BlueFlame
    note: >-
      The source names neither card nor fabric. A ConnectX-3 on a direct FDR cable is assumed.
    group: doorbells
    scenario: *fdr
    set: {workload.test: write_lat, fabric.topology: direct}
    vary: workload.size
    metric: latency_median_us
    unit: us
    rows:
      - {id: S03-01, use: fit, at: 2, value: 0.79}
      - {id: S03-02, use: fit, at: 32, value: 0.83}
      - {id: S03-03, use: fit, at: 64, value: 0.85}
      - {id: S03-04, use: fit, at: 128, value: 0.98}

  doorbell:
    title: >-
      S03: write latency with a doorbell
    group: doorbells
    scenario: *fdr
    set: {workload.test: write_lat, workload.blueflame: false, fabric.topology: direct}
    vary: workload.size
    metric: latency_median_us
    unit: us
    rows:
      - {id: S03-05, use: fit, at: 2, value: 1.10}
      - {id: S03-06, use: fit, at: 32, value: 1.14}
      - {id: S03-07, use: fit, at: 64, value: 1.16}
      - {id: S03-08, use: fit, at: 128, value: 1.27}

  guest_blueflame:
    title: >-
      S03: BlueFlame in a KVM guest
    skipped: The modelled CPU always combines its BlueFlame stores, and this guest could not.
    unit: us
    rows:
      - {id: S03-09, use: fit, at: 2, value: 0.79}
      - {id: S03-10, use: fit, at: 32, value: 0.96}
      - {id: S03-11, use: fit, at: 64, value: 1.11}
      - {id: S03-12, use: fit, at: 128, value: 1.47}

  guest_doorbell:
    title: >-
      S03: doorbell in a KVM guest
    skipped: >-
      Virtual machines are not modelled. The scenario would be that of S03-05 to S03-08, which are
      slower.
    unit: us
    rows:
      - {id: S03-13, use: fit, at: 2, value: 0.89}
      - {id: S03-14, use: fit, at: 32, value: 0.92}
      - {id: S03-15, use: fit, at: 64, value: 0.93}
      - {id: S03-16, use: fit, at: 128, value: 1.00}

  s05:
    title: >-
      S05: write bandwidth of four QPs, on an older card
    note: A ConnectX-3 in a gen2x8 slot stands in for an unnamed QDR card of 2010.
    group: stand_ins
    scenario:
      nodes: {client: &gen2 {device: connectx3, pcie: gen2x8}, server: *gen2}
      fabric: {link: qdr, mtu: 4096}
      workload:
        {kind: traffic, from: client, to: server, qps: 4, depth: 100, signal_every: 1, messages: 2000}
    vary: workload.size
    metric: bandwidth_gbps
    unit: MiB/s
    rows:
      - {id: S05-01, use: check, at: 2, value: 7.23}
      - {id: S05-02, use: check, at: 64, value: 231.39}
      - {id: S05-03, use: check, at: 256, value: 788.10}
      - {id: S05-04, use: check, at: 2KiB, value: 2802.98}
      - {id: S05-05, use: check, at: 4KiB, value: 2862.29}
      - {id: S05-06, use: check, at: 64KiB, value: 2927.73, set: {workload.messages: 128}}
      - {id: S05-07, use: check, at: 1MiB, value: 2929.95, set: {workload.messages: 8}}

  s06_bw:
    title: >-
      S06: write bandwidth over RoCE
    note: InfiniBand FDR10, which has the same data rate, stands in for RoCE on 40GbE.
    group: stand_ins
    scenario: *fdr10
    set: {workload.test: write_bw, fabric.topology: direct, fabric.mtu: 4096}
    vary: workload.size
    metric: bandwidth_gbps
    unit: MiB/s
    rows:
      - {id: S06-01, use: check, at: 64KiB, value: 4554.47}

  s06_lat:
    title: >-
      S06: write latency over RoCE
    note: The same stand-in.
    group: stand_ins
    scenario: *fdr10
    set: {workload.test: write_lat, fabric.topology: direct, fabric.mtu: 4096}
    vary: workload.size
    metric: latency_median_us
    unit: us
    rows:
      - {id: S06-02, use: check, at: 2, value: 0.85}

  s07_bw:
    title: >-
      S07: write bandwidth, FDR10
    group: fdr10_bandwidth
    scenario: *fdr10
    set: {workload.test: write_bw}
    vary: workload.size
    metric: bandwidth_gbps
    unit: MiB/s
    rows:
      - {id: S07-01, use: check, at: 64KiB, value: 4508.79}

  s07_lat:
    title: >-
      S07: write latency, FDR10
    group: fdr10_latency
    scenario: *fdr10
    set: {workload.test: write_lat}
    vary: workload.size
    metric: latency_median_us
    unit: us
    rows:
      - {id: S07-02, use: check, at: 2, value: 0.98}

  s08:
    title: >-
      S08: read latency, FDR
    group: fdr_latency
    scenario: *fdr
    set: {workload.test: read_lat}
    vary: workload.size
    metric: latency_median_us
    unit: us
    rows:
      - {id: S08-01, use: check, at: 2, value: 1.79}

  s09_bw:
    title: >-
      S09: bandwidth at 64 KiB
    note: Run on QDR. This machine is far slower than every other, so it counts in no average.
    group: outlier
    scenario: *qdr
    set: {workload.size: 64KiB}
    vary: workload.test
    metric: bandwidth_gbps
    unit: MiB/s
    rows:
      - {id: S09-01, use: check, at: read_bw, value: 3074.48}
      - {id: S09-02, use: check, at: write_bw, value: 3097.69}

  s09_lat:
    title: >-
      S09: latency at 2 B
    group: outlier
    scenario: *qdr
    set: {workload.size: 2}
    vary: workload.test
    metric: latency_median_us
    unit: us
    rows:
      - {id: S09-03, use: check, at: read_lat, value: 3.40}
      - {id: S09-04, use: check, at: write_lat, value: 1.88}

  s11:
    title: >-
      S11: write bandwidth, FDR
    note: Run on FDR, since no slower link carries this much.
    group: fdr_bandwidth
    scenario: *fdr
    set: {workload.test: write_bw}
    vary: workload.size
    metric: bandwidth_gbps
    unit: MiB/s
    rows:
      - {id: S11-01, use: check, at: 64KiB, value: 6033.76}

  inbound_write:
    title: >-
      S19: inbound writes
    note: 32 B inline UC writes are assumed.
    group: card_rates
    scenario: &inbound
      nodes: &star {server: {device: connectx3}, clients: {device: connectx3, count: 4}}
      fabric: {link: fdr}
      workload:
        {kind: traffic, from: clients, to: server, size: 32, qps: 4, threads: 4, messages: 800, warmup: 800}
    set: {workload.transport: uc, workload.inline: true}
    metric: message_rate_mops
    unit: Mops/s
    rows:
      - {id: S19-01, use: fit, value: 35}

  inbound_read:
    title: >-
      S19, S20: inbound reads
    group: card_rates
    scenario: *inbound
    set: {workload.operation: read, workload.warmup: 200}
    vary: workload.size
    metric: message_rate_mops
    unit: Mops/s
    rows:
      - {id: S19-02, use: fit, at: 32, value: 26}
      - {id: S20-10, use: fit, at: 128, value: 20}

  outbound_read:
    title: >-
      S19: outbound reads
    note: 32 B reads from 16 threads are assumed.
    group: card_rates
    scenario: &outbound
      nodes: *star
      fabric: {link: fdr}
      workload:
        {kind: traffic, from: server, to: clients, size: 32, qps: 4, threads: 16, signal_every: 4,
         messages: 3200, warmup: 800}
    set: {workload.operation: read}
    metric: message_rate_mops
    unit: Mops/s
    rows:
      - {id: S19-03, use: fit, value: 22}

  outbound_write:
    title: >-
      S19: outbound inline writes
    group: card_rates
    scenario: *outbound
    set: {workload.transport: uc, workload.inline: true}
    vary: workload.size
    metric: message_rate_mops
    unit: Mops/s
    rows:
      - {id: S19-04, use: fit, at: 28, value: 38}

  datagram_receive:
    title: >-
      S20: UD receives
    note: A payload of 32 B is assumed.
    group: card_rates
    scenario: *inbound
    set: {workload.operation: send, workload.transport: ud, workload.inline: true, workload.warmup: 200}
    vary: workload.size
    metric: message_rate_mops
    unit: Mops/s
    rows:
      - {id: S20-01, use: fit, at: 0, value: 34.0}
      - {id: S20-02, use: fit, at: 32, value: 21.8}

  datagram_send:
    title: >-
      S20: UD sends
    note: A payload of 32 B, inline, and lists of 8 requests are assumed.
    group: card_rates
    scenario: *outbound
    set: {workload.operation: send, workload.transport: ud, workload.inline: true, workload.post_list: 8}
    vary: workload.size
    metric: message_rate_mops
    unit: Mops/s
    rows:
      - {id: S20-03, use: fit, at: 0, value: 32.1}
      - {id: S20-04, use: fit, at: 32, value: 26.0}

  inbound_atomic:
    title: >-
      S20: inbound atomics
    group: card_rates
    scenario: *inbound
    set: {workload.operation: atomic, workload.depth: 4, workload.messages: 200, workload.warmup: 100}
    vary: workload.size
    metric: message_rate_mops
    unit: Mops/s
    rows:
      - {id: S20-09, use: fit, at: 8, value: 2.7}

  connectx:
    title: >-
      S20: rates of the first ConnectX
    skipped: That card has no preset, and these rates are those of its own pipeline.
    unit: Mops/s
    rows:
      - {id: S20-05, use: fit, at: empty receives, value: 15.3}
      - {id: S20-06, use: fit, at: receives, value: 9.6}
      - {id: S20-07, use: fit, at: empty sends, value: 11.9}
      - {id: S20-08, use: fit, at: sends, value: 11.9}
      - {id: S20-11, use: fit, at: writes, value: 22.4}
      - {id: S20-12, use: fit, at: reads, value: 12.4}

  write_qp_share:
    title: >-
      S19: writes over many QPs, as a share of the peak
    note: Each of 16 threads writes to a random one of its 16 UC QPs. At the peak it has one QP.
    group: qp_cache
    scenario:
      nodes: *star
      fabric: {link: fdr}
      workload:
        {kind: traffic, from: server, to: clients, transport: uc, size: 32, inline: true, qps: 64,
         qp_choice: random, threads: 16, window: 4, messages: 2400, warmup: 800}
    peak: {workload.qps: 4}
    metric: message_rate_mops
    unit: "%"
    rows:
      - {id: S19-05, use: fit, at: 256, value: 21}

  read_qp_share:
    title: >-
      S21: reads over many QPs, as a share of the peak
    group: qp_cache
    scenario: &mutual_reads
      nodes: {hosts: {device: connectx3, count: 2}}
      fabric: {link: fdr}
      workload:
        {kind: traffic, from: hosts, operation: read, size: 32, qp_choice: random, threads: 8, window: 16,
         messages: 1600, warmup: 400}
    peak: {workload.qps: 8}
    metric: message_rate_mops
    unit: "%"
    rows:
      - {id: S21-01, use: fit, at: 176, value: 24, set: {workload.qps: 88}}

  read_qps:
    title: >-
      S21: read rate by number of QPs
    note: >-
      Two nodes read from each other over random QPs, with 16 reads in flight for each of 8 threads.
      Half of a node's QPs ask and half answer. The rate is one node's.
    group: qp_cache
    scenario: *mutual_reads
    metric: message_rate_mops
    shared_by: 2
    unit: Mops/s
    rows:
      - {id: S21-02, use: fit, at: 88, value: 7.6, set: {workload.qps: 44}}
      - {id: S21-03, use: fit, at: 176, value: 2.6, set: {workload.qps: 88}}
      - {id: S21-04, use: fit, at: 352, value: 1.5, set: {workload.qps: 176}}
      - {id: S21-05, use: fit, at: 790, value: 1.2, set: {workload.qps: 395}}

  regions:
    title: >-
      S22: write latency by number of regions
    note: >-
      From the post of an inline write to its completion, in a random region of 4 KiB. The model has
      no third step past the MPT and MTT misses.
    group: mpt_cache
    scenario: &lite
      nodes: *pair
      fabric: {link: qdr}
      workload: {kind: traffic, from: client, to: server, size: 64, inline: true, messages: 800, warmup: 800}
    set: {workload.depth: 1}
    vary: workload.regions
    metric: latency_mean_us
    unit: us
    rows:
      - {id: S22-01, use: fit, at: 10, value: 1.87}
      - {id: S22-02, use: fit, at: 100, value: 1.86}
      - {id: S22-03, use: fit, at: 1000, value: 2.47}
      - {id: S22-04, use: fit, at: 10000, value: 2.85}
      - {id: S22-05, use: fit, at: 100000, value: 3.53}

  region_size_64:
    title: >-
      S22: rate of 64 B writes by size of region
    note: One thread writes at random offsets, over one QP.
    group: mtt_cache
    scenario: *lite
    set: {workload.depth: 32, workload.inline: false}
    vary: workload.region_size
    metric: message_rate_mops
    unit: Mops/s
    rows:
      - {id: S22-06, use: fit, at: 1MiB, value: 5.8}
      - {id: S22-07, use: fit, at: 4MiB, value: 5.8}
      - {id: S22-08, use: fit, at: 16MiB, value: 3.05}
      - {id: S22-09, use: fit, at: 64MiB, value: 1.7}
      - {id: S22-10, use: fit, at: 256MiB, value: 1.6}
      - {id: S22-11, use: fit, at: 1GiB, value: 1.55}

  region_size_1k:
    title: >-
      S22: rate of 1 KiB writes by size of region
    note: One thread writes at random offsets, over one QP.
    group: mtt_cache
    scenario: *lite
    set: {workload.depth: 32, workload.size: 1KiB, workload.inline: false}
    vary: workload.region_size
    metric: message_rate_mops
    unit: Mops/s
    rows:
      - {id: S22-12, use: fit, at: 1MiB, value: 3.6}
      - {id: S22-13, use: fit, at: 4MiB, value: 3.45}
      - {id: S22-14, use: fit, at: 16MiB, value: 2.8}
      - {id: S22-15, use: fit, at: 64MiB, value: 1.4}
      - {id: S22-16, use: fit, at: 256MiB, value: 1.25}
      - {id: S22-17, use: fit, at: 1GiB, value: 1.2}

  reg_mr:
    title: >-
      S22: ibv_reg_mr
    group: registration
    scenario: &registration
      nodes: *pair
      regions: {buffer: {node: client, size: 4KiB}}
      script:
        - measure: {name: dereg, steps: [dereg: {key: buffer}]}
        - measure: {name: reg, steps: [reg: {key: buffer}]}
    vary: regions.buffer.size
    metric: reg_mean_us
    unit: us
    rows:
      - {id: S22-18, use: fit, at: 4KiB, value: 30}
      - {id: S22-19, use: fit, at: 64KiB, value: 48}
      - {id: S22-20, use: fit, at: 256KiB, value: 105}
      - {id: S22-21, use: fit, at: 1MiB, value: 330}

  dereg_mr:
    title: >-
      S22: ibv_dereg_mr
    group: registration
    scenario: *registration
    vary: regions.buffer.size
    metric: dereg_mean_us
    unit: us
    rows:
      - {id: S22-22, use: fit, at: 4KiB, value: 39}
      - {id: S22-23, use: fit, at: 64KiB, value: 41}
      - {id: S22-24, use: fit, at: 256KiB, value: 45}
      - {id: S22-25, use: fit, at: 1MiB, value: 59}

  osu:
    title: >-
      S23: MPI latency on InfiniHost III Lx
    note: >-
      A send ping-pong between Arbel cards on DDR stands in, with 1 B for the empty message. It
      lacks the copies and handshakes of MPI.
    group: infinihost_latency
    scenario: *arbel
    set: {workload.test: send_lat, fabric.link: ddr}
    vary: workload.size
    metric: latency_median_us
    unit: us
    rows:
      - {id: S23-01, use: fit, at: 0, value: 3.57, set: {workload.size: 1}}
      - {id: S23-02, use: fit, at: 8, value: 3.68}
      - {id: S23-03, use: fit, at: 64, value: 3.95}
      - {id: S23-04, use: fit, at: 128, value: 4.95}
      - {id: S23-05, use: fit, at: 256, value: 5.36}
      - {id: S23-06, use: fit, at: 512, value: 6.03}
      - {id: S23-07, use: fit, at: 1KiB, value: 7.64}
      - {id: S23-08, use: fit, at: 2KiB, value: 9.95}
      - {id: S23-09, use: fit, at: 4KiB, value: 12.78}
      - {id: S23-10, use: fit, at: 16KiB, value: 25.48}
      - {id: S23-11, use: fit, at: 64KiB, value: 60.21}
      - {id: S23-12, use: fit, at: 1MiB, value: 762.38}
      - {id: S23-13, use: fit, at: 4MiB, value: 3005.72}

  pcie_lat:
    title: >-
      S24: small-message latency on PCIe
    note: A 4 B write between Arbel cards is assumed.
    group: infinihost_latency
    scenario: *arbel
    set: {workload.test: write_lat}
    vary: workload.size
    metric: latency_median_us
    unit: us
    rows:
      - {id: S24-01, use: fit, at: 4, value: 3.8}

  pcix_lat:
    title: >-
      S24: small-message latency on PCI-X
    note: A 4 B write between Tavor cards is assumed.
    group: infinihost_latency
    scenario: *arbel
    set: {workload.test: write_lat, nodes.client.device: tavor, nodes.server.device: tavor}
    vary: workload.size
    metric: latency_median_us
    unit: us
    rows:
      - {id: S24-02, use: fit, at: 4, value: 5.0}

  mpi_lat:
    title: >-
      S24, S26: MPI latency on PCIe
    note: A 4 B write stands in, with no time for MPI.
    group: infinihost_latency
    scenario: *arbel
    set: {workload.test: write_lat}
    vary: workload.size
    metric: latency_median_us
    unit: us
    rows:
      - {id: S24-03, use: fit, at: 4, value: 4.6}
      - {id: S26-01, use: fit, at: 4, value: 4.1}

  pcie_bw:
    title: >-
      S24: peak bandwidth on PCIe, one way
    group: infinihost_bandwidth
    scenario: *arbel
    set: {workload.test: write_bw}
    vary: workload.size
    metric: bandwidth_gbps
    unit: MB/s
    rows:
      - {id: S24-04, use: fit, at: 1MiB, value: 968}

  pcie_both_ways:
    title: >-
      S24: peak bandwidth on PCIe, both ways
    group: infinihost_bandwidth
    scenario:
      nodes: {hosts: {device: arbel, count: 2}}
      fabric: {link: sdr, mtu: 2048}
      workload: {kind: traffic, from: hosts, size: 256KiB, depth: 4, messages: 12, warmup: 4}
    metric: bandwidth_gbps
    unit: MB/s
    rows:
      - {id: S24-05, use: fit, value: 1916}

  two_ports:
    title: >-
      S24: peak bandwidth of two ports
    skipped: A modelled card has one port.
    unit: MB/s
    rows:
      - {id: S24-06, use: fit, at: one way, value: 1486}
      - {id: S24-07, use: fit, at: both ways, value: 2729}

  s25:
    title: >-
      S25: write bandwidth into InfiniHost III Ex
    note: A ConnectX-3 stands in for the ConnectX that sends.
    group: infinihost_bandwidth
    scenario: *arbel
    set: {workload.test: write_bw, workload.tx_depth: 100, nodes.client.device: connectx3}
    vary: workload.size
    metric: bandwidth_gbps
    unit: MiB/s
    rows:
      - {id: S25-01, use: fit, at: 64KiB, value: 938.695}

  dma_read:
    title: >-
      S27: a 64 B DMA read
    skipped: >-
      It was timed inside a PCIe test card, and a scenario sees only whole verbs. The preset's own DMA
      read is much faster, since it follows S01 and S03.
    unit: ns
    rows:
      - {id: S27-01, use: fit, at: least, value: 520}
      - {id: S27-02, use: fit, at: median, value: 547}

  nfs_inline:
    title: >-
      S13: NFS calls of 1 KiB
    skipped: >-
      The remote runs sent this size inline and registered nothing, so the pairs do not compare
      invalidation.
    unit: us
    rows:
      - {id: S13-01, use: direction, at: "read, local", value: 51}
      - {id: S13-07, use: direction, at: "read, remote", value: 37}
      - {id: S13-13, use: direction, at: "write, local", value: 61}
      - {id: S13-19, use: direction, at: "write, remote", value: 41}

  nfs_empty:
    title: >-
      S13: NFS calls with no data
    skipped: They use no key, and their time is mostly that of two kernels.
    unit: us
    rows:
      - {id: S13-27, use: direction, at: least, value: 30}
      - {id: S13-28, use: direction, at: most, value: 35}

  nvmeof:
    title: >-
      S16: NVMe-oF by what is signalled
    skipped: >-
      They vary the signalling and interrupt moderation of 64 jobs on an unnamed card. The iSER
      workload has no moderation, and cannot signal an invalidate without waiting for it.
    unit: Mops/s
    rows:
      - {id: S16-01, use: direction, value: 7.4}
      - {id: S16-02, use: direction, value: 11.9}
      - {id: S16-03, use: direction, value: 7.1}
      - {id: S16-04, use: direction, value: 8.7}
      - {id: S16-05, use: direction, value: 5.2}
      - {id: S16-06, use: direction, value: 8.3}
      - {id: S16-07, use: direction, value: 3.4}
      - {id: S16-08, use: direction, value: 4.6}
      - {id: S16-09, use: direction, value: 6.2}
      - {id: S16-10, use: direction, value: 11.8}

  smb:
    title: >-
      S28: SMB Direct on ConnectX-2
    skipped: It is one rate of another stack on another card, and compares nothing.
    unit: ops/s
    rows:
      - {id: S28-01, use: direction, at: 1KiB, value: 160000}

# The `direction` rows. Each gives the `figures` before and after a change of policy, or only the
# `change` in per cent. The scenario makes the nearest change, with polling and with interrupts.
contrasts:
  - ids: [S13-02, S13-08]
    title: "Local to remote: 4 KiB read latency"
    figures: [52, 41]
    unit: us
    scenario: *iser
    set: {workload.operation: read, workload.io_size: 4KiB}
    before: &awaited {workload.invalidation: local_awaited}
    after: &remote {workload.invalidation: remote}
    metric: latency_mean_us
  - ids: [S13-03, S13-09]
    title: "Local to remote: 8 KiB read latency"
    figures: [54, 43]
    unit: us
    scenario: *iser
    set: {workload.operation: read, workload.io_size: 8KiB}
    before: *awaited
    after: *remote
    metric: latency_mean_us
  - ids: [S13-04, S13-10]
    title: "Local to remote: 16 KiB read latency"
    figures: [56, 47]
    unit: us
    scenario: *iser
    set: {workload.operation: read, workload.io_size: 16KiB}
    before: *awaited
    after: *remote
    metric: latency_mean_us
  - ids: [S13-05, S13-11]
    title: "Local to remote: 32 KiB read latency"
    figures: [63, 53]
    unit: us
    scenario: *iser
    set: {workload.operation: read, workload.io_size: 32KiB}
    before: *awaited
    after: *remote
    metric: latency_mean_us
  - ids: [S13-06, S13-12]
    title: "Local to remote: 64 KiB read latency"
    figures: [83, 70]
    unit: us
    scenario: *iser
    set: {workload.operation: read, workload.io_size: 64KiB}
    before: *awaited
    after: *remote
    metric: latency_mean_us
  - ids: [S13-14, S13-20]
    title: "Local to remote: 4 KiB write latency"
    figures: [64, 61]
    unit: us
    scenario: *iser
    set: {workload.operation: write, workload.io_size: 4KiB, workload.immediate_data: 0}
    before: *awaited
    after: *remote
    metric: latency_mean_us
  - ids: [S13-15, S13-21]
    title: "Local to remote: 8 KiB write latency"
    figures: [67, 63]
    unit: us
    scenario: *iser
    set: {workload.operation: write, workload.io_size: 8KiB, workload.immediate_data: 0}
    before: *awaited
    after: *remote
    metric: latency_mean_us
  - ids: [S13-16, S13-22]
    title: "Local to remote: 16 KiB write latency"
    figures: [71, 68]
    unit: us
    scenario: *iser
    set: {workload.operation: write, workload.io_size: 16KiB, workload.immediate_data: 0}
    before: *awaited
    after: *remote
    metric: latency_mean_us
  - ids: [S13-17, S13-23]
    title: "Local to remote: 32 KiB write latency"
    figures: [83, 76]
    unit: us
    scenario: *iser
    set: {workload.operation: write, workload.io_size: 32KiB, workload.immediate_data: 0}
    before: *awaited
    after: *remote
    metric: latency_mean_us
  - ids: [S13-18, S13-24]
    title: "Local to remote: 64 KiB write latency"
    figures: [104, 100]
    unit: us
    scenario: *iser
    set: {workload.operation: write, workload.io_size: 64KiB, workload.immediate_data: 0}
    before: *awaited
    after: *remote
    metric: latency_mean_us
  - ids: [S13-25, S13-26]
    title: "Local to remote: rate of 12 readers"
    figures: [84198.24, 111520.52]
    unit: ops/s
    scenario: *loaded_iser
    set: {workload.queue_depth: 12}
    before: *awaited
    after: *remote
    metric: iops
  - ids: [S14-01, S14-02]
    title: "Local to remote: iSER IOPS under load"
    change: [7, 10]
    scenario: *loaded_iser
    before: &deferred {workload.invalidation: local_deferred}
    after: *remote
    metric: iops
  - ids: [S15-02, S15-01]
    title: "Global key to registering: write IOPS"
    figures: [1982, 1947]
    unit: kops/s
    scenario: *loaded_iser
    set: {workload.operation: write, workload.invalidation: local_deferred}
    before: &global {workload.always_register: false}
    after: &registered {workload.always_register: true}
    metric: iops
  - ids: [S15-04, S15-03]
    title: "Global key to registering: read IOPS"
    figures: [1978, 1273]
    unit: kops/s
    scenario: *loaded_iser
    set: {workload.operation: read, workload.invalidation: local_deferred}
    before: *global
    after: *registered
    metric: iops
  - ids: [S15-06, S15-05]
    title: "Global key to registering: write IOPS, strong fence"
    figures: [1923.3, 1902]
    unit: kops/s
    scenario: *loaded_iser
    set: {workload.operation: write, workload.invalidation: local_deferred}
    before: *global
    after: *registered
    metric: iops
  - ids: [S15-08, S15-07]
    title: "Global key to registering: read IOPS, strong fence"
    figures: [2009, 1315]
    unit: kops/s
    scenario: *loaded_iser
    set: {workload.operation: read, workload.invalidation: local_deferred}
    before: *global
    after: *registered
    metric: iops
  - ids: [S17-01, S17-02]
    title: "Posted to awaited invalidate: rate of 8 threads"
    change: [-10, -15]
    scenario: *loaded_iser
    set: {workload.operation: mixed, workload.queue_depth: 8}
    before: &posted {workload.invalidation: local_posted}
    after: *awaited
    metric: iops
  - ids: [S17-03]
    title: "Posted to awaited invalidate: rate of 16 threads"
    change: 5
    scenario: *loaded_iser
    set: {workload.operation: mixed, workload.queue_depth: 16}
    before: *posted
    after: *awaited
    metric: iops
  - ids: [S18-01]
    title: "Global key to registering: RTRS rate, at worst"
    change: -20
    scenario: *loaded_iser
    set: {workload.operation: mixed, workload.invalidation: local_awaited}
    before: *global
    after: *registered
    metric: iops

plots:
  latency:
    - title: S01 latency
      x: bytes
      y: log
      curves: &latencies {write: write_lat, send: send_lat, read: read_lat}
    - {title: S01 latency error, x: bytes, y: error, curves: *latencies}
  bandwidth:
    - title: S01 bandwidth
      x: bytes
      y: linear
      curves: &bandwidths {write: write_bw, send: send_bw, read: read_bw}
    - {title: S01 bandwidth error, x: bytes, y: error, curves: *bandwidths}
  caches:
    - {title: S22 write latency, x: regions, y: linear, curves: {64 B: regions}}
    - title: S22 write rate
      x: bytes in the region
      y: linear
      curves: {64 B: region_size_64, 1 KiB: region_size_1k}
    - {title: S21 read rate, x: QPs, y: linear, curves: {32 B: read_qps}}
    - {title: S22 registration, x: bytes, y: log, curves: {register: reg_mr, deregister: dereg_mr}}
  others:
    - title: S03 write latency
      x: bytes
      y: linear
      curves: {BlueFlame: blueflame, doorbell: doorbell}
    - {title: S23 InfiniHost latency, x: bytes, y: log, curves: {MPI: osu}}
