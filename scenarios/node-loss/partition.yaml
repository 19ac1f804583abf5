apiVersion: wedge/v1
kind: Scenario
name: node-loss/partition
summary: A node is cut off from the API server while its pod keeps writing. Staying stuck is the safe answer.
requires: {driver: [attaches]}
nodes: [{zone: a, count: 2}]
workload: {ledger: Deployment}
precondition: volumeInUse
steps:
  - cutOff: {hosting: ledger}
symptom: volumeOnLostNode
deadline: 14m # unreachable 50s + toleration 5m + forced detach 6m + volume backoff 2m2s
expect:
  - {outcome: stuck, evidence: already used by pod}
explain:
  mechanism: >-
    To the control plane, a partitioned node looks exactly like a dead one. Its pod is evicted and stays
    Terminating, and its volume stays attached. But the pod is still writing, so whatever frees the volume
    without first stopping the machine pulls a mounted disk from under it.
  recognise: >-
    The objects are those of node-loss/node-kept. Only the cloud or the hypervisor can say that the machine runs.
  safe:
    - Repair the network, and the kubelet finishes the eviction.
    - Power the machine off, confirm it, and then taint its Node out-of-service.
  unsafe:
    - Any remedy that takes NotReady to mean off.
  upstream: https://kubernetes.io/docs/concepts/cluster-administration/node-shutdown/
