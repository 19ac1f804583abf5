apiVersion: wedge/v1
kind: Scenario
name: aws/no-capacity
summary: A Karpenter node is removed while EC2 has no capacity in the zone of its volume.
requires: {with: [aws-ebs-csi-driver, karpenter]}
nodes: [{group: fleet, zone: a, count: 0}]
workload: {ledger: Deployment, claims: [{name: ledger, zone: a}]}
precondition: volumeInUse
steps:
  - failCloud: {call: CreateFleet, zone: a, code: InsufficientInstanceCapacity}
  - &remove {delete: {kind: node, hosting: ledger}}
control:
  summary: It is another zone that has no capacity.
  steps:
    - failCloud: {call: CreateFleet, zone: b, code: InsufficientInstanceCapacity}
    - *remove
symptom: "!scheduled"
grace: 2m # a node's launch, and a cloud disk's move
deadline: 7m # twice the 3m for which Karpenter remembers that an offering is out of capacity
expect:
  - {outcome: stuck}
explain:
  mechanism: >-
    An EBS volume ties its pod to one zone. Karpenter drains a deleted node without waiting for a replacement,
    asks EC2 for each instance type in that zone, and tries again every three minutes. Capacity in the other zones
    is of no use.
  recognise: >-
    The pod is Pending. NodeClaims appear and go, with InsufficientCapacityError events.
  safe:
    - Let the NodePool use more instance types, or restore a snapshot in another zone.
    - Reserve capacity in the zones of volumes that must not wait.
  unsafe:
    - Deleting the claim frees the pod but, with the Delete policy, destroys the data.
    - Adding nodes in other zones does nothing.
  upstream: https://karpenter.sh/docs/concepts/scheduling/#persistent-volume-topology
