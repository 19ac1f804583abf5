apiVersion: wedge/v1
kind: Scenario
name: scale/attach-limit
summary: Waiting pods rush onto a new node before its driver has said how many disks it takes.
requires: {driver: [attaches, injectable]}
nodes:
  - {group: steady, zone: a, count: 1}
  - {group: fresh, zone: a, count: 0, attachLimit: 2, driverStopped: true}
workload: {name: canary, ledger: Pod, group: steady}
steps:
  - deploy: &subject {ledger: StatefulSet, replicas: 3, group: fresh, claims: [{name: data, binding: Immediate}]}
  - resizeGroup: {group: fresh, to: 1}
  - wait: {until: scheduled}
  - start: {service: disk-driver, node: fresh-1}
  # There is room for every disk, but a pod that has a node is never scheduled again.
  - resizeGroup: {group: fresh, to: 2}
  - start: {service: disk-driver, node: fresh-2}
control:
  summary: The drivers publish their limits before the pods come.
  steps:
    - resizeGroup: {group: fresh, to: 2}
    - start: {service: disk-driver, node: fresh-1}
    - start: {service: disk-driver, node: fresh-2}
    - deploy: *subject
symptom: attachLimitExceeded
deadline: 2m30s # volume backoff 2m2s
expect:
  - {outcome: stuck}
