apiVersion: wedge/v1
kind: Scenario
name: clock/slow-workload
summary: A slow workload is probed while the clock runs fast, and is then given its whole grace.
workload:
  name: slow
  images: [ARCHIVE]
  manifests: |
    apiVersion: apps/v1
    kind: Deployment
    metadata: {name: slow}
    spec:
      selector: {matchLabels: {app: slow}}
      template:
        metadata: {labels: {app: slow}}
        spec:
          terminationGracePeriodSeconds: 30
          containers:
            - name: slow
              image: IMAGE
              # A busy host leaves a pod with no request without a processor for seconds, at any clock.
              resources: {requests: {cpu: 500m}}
              # One jump of the clock is longer than either timeout.
              readinessProbe: {httpGet: {port: 8080}, periodSeconds: 2, timeoutSeconds: 1}
              livenessProbe: {httpGet: {port: 8080}, periodSeconds: 4, timeoutSeconds: 1, failureThreshold: 4}
steps:
  - wait: {for: 4m}
  # A rolling update starts one pod and stops another while the trial only waits.
  - rollOut: {workload: slow}
  - wait:
      until: >-
        pods.exists(p, p.status.?containerStatuses.orValue([]).exists(c, c.state.?terminated.exitCode.orValue(-1) == 0))
# One probe of each kind can time out as the old pod's network is removed.
symptom: >-
  events.exists(e, e.?message.orValue('').matches('Timeout|deadline exceeded') && e.?count.orValue(1) > 1) ||
  pods.exists(p, p.status.?containerStatuses.orValue([]).exists(c, c.restartCount > 0))
# The old pod serves until the new one is ready.
health: pods.exists(p, p.status.?containerStatuses.orValue([]).exists(c, c.ready))
grace: 1s
deadline: 2m
expect:
  - {outcome: unaffected}
