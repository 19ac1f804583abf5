apiVersion: wedge/v1
kind: Scenario
name: topology/missing-cinder-driver
summary: As topology/missing-driver, for Cinder, whose migration came two releases earlier.
workload: {name: canary, ledger: Pod, claims: []}
steps:
  - createVolume: {name: disk, source: cinder, node: a-1}
  - deploy: {ledger: Deployment, claims: [{name: data, volume: disk}]}
symptom: migratedVolumeWithoutDriver
health: scheduled
deadline: 5m30s
expect:
  - {kubernetes: ">=1.21", outcome: stuck}
  - {outcome: unaffected}
