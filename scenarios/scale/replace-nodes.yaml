apiVersion: wedge/v1
kind: Scenario
name: scale/replace-nodes
summary: A node group grows by one and shrinks again, terminating its old node without a drain.
requires: {driver: [attaches]}
nodes: [{zone: a, count: 1}]
workload: {ledger: Deployment}
precondition: volumeInUse
steps:
  - resizeGroup: {group: a, to: 2}
  - resizeGroup: {group: a, to: 1}
control:
  summary: The group grows, and nothing is terminated.
  steps:
    - resizeGroup: {group: a, to: 2}
symptom: volumeOnLostNode
deadline: 9m30s # pod GC 1m + forced detach 6m + volume backoff 2m2s
expect:
  - {outcome: recovered, after: 6m, within: 8m, evidence: Multi-Attach error|Waiting for detach}
  - {with: release-dead-node, outcome: recovered, within: 3m}
explain:
  mechanism: >-
    An auto scaling group knows nothing of pods. A scale-in, a zone rebalance or an instance refresh
    terminates a machine with its volumes mounted, and the cloud controller deletes the Node. From there it
    is node-loss/node-deleted: a minute for pod garbage collection, and six for the forced detach.
  recognise: >-
    Soon after a scale event, pods on the new nodes are in ContainerCreating with FailedAttachVolume events.
  safe:
    - Drain from a lifecycle hook, and hold the termination until the node's attachments are gone.
  unsafe:
    - Deleting the waiting pod again and again. Its replacement waits for the same detach.
  upstream: https://kubernetes.io/docs/concepts/cluster-administration/node-shutdown/
