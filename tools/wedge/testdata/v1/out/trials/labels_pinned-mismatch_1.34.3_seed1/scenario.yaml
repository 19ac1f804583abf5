apiVersion: wedge/v1
kind: Scenario
name: labels/pinned-mismatch
summary: A pod names its node, and has a selector that this node fails.
nodes:
  - group: a
    zone: a
    count: 1
workload:
  name: canary
  ledger: Pod
  replicas: 1
  claims: []
steps:
  - deploy:
      name: ledger
      ledger: Pod
      replicas: 1
      claims: []
      nodeSelector:
        wedge.dev/tier: storage
      nodeName: a-1
symptom: podRejected
health: healthy
grace: 30s
settle: 30s
deadline: 1m0s
expect:
  - outcome: stuck
    evidence: MatchNodeSelector|NodeAffinity
explain:
  mechanism: nodeName skips the scheduler, but the kubelet checks the selector itself, and its refusal is final. Under a controller, each rejected pod is replaced by another that is rejected too.
  recognise: The pod fails at once with the reason NodeAffinity. It has no Scheduled event, and its node lacks the label.
  safe:
    - Remove nodeName or correct the selector, and make the pod again.
  unsafe:
    - Only deleting the rejected pods, which come back.
  upstream: https://kubernetes.io/docs/concepts/scheduling-eviction/assign-pod-node/#nodename
