apiVersion: wedge/v1
kind: Scenario
name: node-loss/annotation-on-bound-claim
summary: As node-deleted, but someone removes selected-node from the bound claim, as is often advised. It changes nothing.
requires: {driver: [attaches]}
nodes: [{zone: a, count: 2}]
workload: {ledger: Deployment, claims: [{name: data, binding: WaitForFirstConsumer}]}
precondition: volumeInUse
steps:
  - terminateNode: {hosting: ledger, deleteNode: true}
  - unpin: {claim: data}
control:
  summary: The annotation is removed, and the machine lives.
  steps:
    - unpin: {claim: data}
symptom: volumeOnLostNode
deadline: 9m30s # pod GC 1m + forced detach 6m + volume backoff 2m2s
expect:
  - {outcome: recovered, after: 6m, within: 8m, evidence: Multi-Attach error|Waiting for detach}
  - {with: release-dead-node, outcome: recovered, within: 3m}
explain:
  mechanism: >-
    The selected-node annotation is read only until a claim is bound, and nothing removes it afterwards. It
    names the dead node, so it looks guilty. The pod is really waiting for the forced detach, which often
    comes soon after the edit and gets it the credit.
  recognise: >-
    The claim is Bound, and the pod has a FailedAttachVolume event.
  safe:
    - Those of node-loss/node-deleted.
  unsafe:
    - Editing the annotation, which is harmless here and useless.
  upstream: https://github.com/kubernetes/kubernetes/issues/100485
