apiVersion: wedge/v1
kind: Scenario
name: mine/label-removed
summary: A node loses a label that its pod selects, and then its kubelet restarts.
nodes:
  - {zone: a, count: 2}
setup:
  - label: {node: a-1, set: {example.com/tier: storage}}
  - label: {node: a-2, set: {example.com/tier: storage}}
workload:
  ledger: Deployment
  nodeSelector: {example.com/tier: storage}
  claims: []
steps:
  - label: {hosting: ledger, remove: [example.com/tier]}
  - restartKubelet: {hosting: ledger}
control:
  summary: The label stays.
  steps:
    - restartKubelet: {hosting: ledger}
symptom: podRejected
deadline: 1m
expect:
  - {outcome: stuck, evidence: MatchNodeSelector|NodeAffinity}
