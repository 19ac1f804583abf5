apiVersion: wedge/v1
kind: Scenario
name: local-disk/leaked-mount
summary: A container holds a private copy of a local disk's mount, so the released disk cannot be formatted, though lsof shows nothing.
setup:
  - createVolume: {name: disk, node: a-1, disks: 80}
workload: {ledger: Pod, claims: [{name: first, volume: disk}]}
steps:
  - leakMount: {volume: disk}
  - &release {delete: {workload: ledger, claim: first}}
  - &reclaim {reclaimDisk: {volume: disk}}
  - &next {deploy: {name: next, ledger: Pod, claims: [{name: second, volume: disk}]}}
control:
  summary: The container's mount has slave propagation.
  steps:
    - leakMount: {volume: disk, propagation: slave}
    - *release
    - *reclaim
    - *next
symptom: diskHeldByMount
health: healthy && localDisksMounted
deadline: 5m30s # the scheduler's retry of unschedulable pods 5m + its 30s period
expect:
  - {outcome: stuck, evidence: apparently in use by the system}
  - {with: scrub-disks, outcome: recovered, within: 3m}
