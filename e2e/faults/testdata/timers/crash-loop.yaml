apiVersion: wedge/v1
kind: Scenario
name: clock/crash-loop
summary: A container that crashes is started again at once, and then after 10, 20 and 40 s.
workload: {ledger: Deployment}
steps:
  - deploy:
      name: crash
      images: [ARCHIVE]
      manifests: |
        {apiVersion: v1, kind: Pod, metadata: {name: crash}, spec: {containers: [{name: crash, image: "IMAGE", args: [crash]}]}}
symptom: pods.all(p, p.status.?containerStatuses.orValue([]).all(c, c.restartCount < 4))
health: pods.exists(p, p.status.?containerStatuses.orValue([]).exists(c, c.restartCount >= 4))
deadline: 3m
# A kubelet looks every 10 to 15 s whether a back-off has ended.
expect: [{outcome: recovered, after: 70s, within: 125s}]
