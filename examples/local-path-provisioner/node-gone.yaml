# A scenario for a driver whose volumes never leave their node.
apiVersion: wedge/v1
kind: Scenario
name: local-path/node-gone
summary: The node on which a StatefulSet's volume was provisioned is removed. Nothing gives up the claim.
nodes: [{zone: a, count: 2}]
workload: {ledger: StatefulSet}
steps:
  - terminateNode: {hosting: ledger, deleteNode: true}
symptom: localVolumeNodeGone
deadline: 6m30s # pod GC 1m + the scheduler's retry of unschedulable pods 5m30s
expect:
  - {with: local-path-provisioner, outcome: stuck, evidence: node affinity}
