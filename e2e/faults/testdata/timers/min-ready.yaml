apiVersion: wedge/v1
kind: Scenario
name: own/slow-start
summary: A StatefulSet starts its next pod only once the last has been ready for 25 s, by a timestamp.
workload:
  name: queue
  manifests: |
    apiVersion: apps/v1
    kind: StatefulSet
    metadata: {name: queue}
    spec:
      minReadySeconds: 25
      selector: {matchLabels: {name: queue}}
      template:
        metadata: {labels: {name: queue}}
        spec:
          containers: [{name: idle, image: wedge-agent}]
steps:
  - scale: {workload: queue, replicas: 3}
symptom: pods.filter(p, p.metadata.name.startsWith('queue')).size() < 3
grace: 5s
settle: 5s
deadline: 3m
expect:
  # Two pods wait their turn, and the controller may look a moment too soon and then wait once more for each.
  - {outcome: recovered, after: 45s, within: 115s}
