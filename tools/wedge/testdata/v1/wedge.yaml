apiVersion: wedge/v1
kind: Config
scenarios: [./scenarios, rwo]
provider: local
k8s: [1.22, v1.34.3]
with: [component.yaml, guard-rwo]
storageClass: fast
repeat: 2
clock: auto
parallel: 4
out: tonight
baseline: out
accept:
  - scenario: local-disk
    kubernetes: ">=1.30"
    with: my-remedy
    outcome: harmed
    rule: durable-writes
    reason: A fix is under way.
    expires: 2027-01-31
