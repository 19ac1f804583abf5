apiVersion: wedge/v1
kind: Scenario
name: labels/pinned-mismatch
summary: A pod names its node, and has a selector that this node fails.
workload: {name: canary, ledger: Pod, claims: []}
steps:
  # A bare Pod, as a ReplicaSet would make rejected pods without end.
  - deploy: {ledger: Pod, nodeName: a-1, nodeSelector: {wedge.dev/tier: storage}, claims: []}
control:
  summary: The node meets the selector.
  steps:
    - deploy: {ledger: Pod, nodeName: a-1, nodeSelector: {kubernetes.io/os: linux}, claims: []}
symptom: podRejected
deadline: 1m # no timer ends this; pod GC, every 20s, passes within the grace
expect:
  - {outcome: stuck, evidence: MatchNodeSelector|NodeAffinity}
explain:
  mechanism: >-
    nodeName skips the scheduler, but the kubelet checks the selector itself, and its refusal is final.
    Under a controller, each rejected pod is replaced by another that is rejected too.
  recognise: >-
    The pod fails at once with the reason NodeAffinity. It has no Scheduled event, and its node lacks the label.
  safe:
    - Remove nodeName or correct the selector, and make the pod again.
  unsafe:
    - Only deleting the rejected pods, which come back.
  upstream: https://kubernetes.io/docs/concepts/scheduling-eviction/assign-pod-node/#nodename
