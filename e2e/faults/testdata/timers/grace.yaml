apiVersion: wedge/v1
kind: Scenario
name: clock/grace
summary: A container that ignores SIGTERM is killed when its 30 s of grace are over.
workload:
  name: deaf
  images: [ARCHIVE]
  manifests: |
    apiVersion: apps/v1
    kind: Deployment
    metadata: {name: deaf}
    spec:
      strategy: {type: Recreate}
      selector: {matchLabels: {app: deaf}}
      template:
        metadata: {labels: {app: deaf}}
        spec: {containers: [{name: deaf, image: "IMAGE", args: [deaf]}]}
steps:
  - rollOut: {workload: deaf}
symptom: pods.exists(p, has(p.metadata.deletionTimestamp))
grace: 5s
deadline: 2m
expect: [{outcome: recovered, after: 29s, within: 45s}]
