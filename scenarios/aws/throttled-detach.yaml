apiVersion: wedge/v1
kind: Scenario
name: aws/throttled-detach
summary: A node is drained while EC2 throttles DetachVolume for three minutes.
requires: {with: [aws-ebs-csi-driver]}
nodes: [{zone: a, count: 2}]
workload: {ledger: Deployment}
precondition: volumeInUse
steps:
  - failCloud: {call: DetachVolume, code: RequestLimitExceeded, for: 3m}
  - &cordon {patch: {kind: node, hosting: ledger, merge: {spec: {unschedulable: true}}}}
  - &evict {delete: {kind: pod, workload: ledger, evict: true}}
control:
  summary: No call is throttled.
  steps: [*cordon, *evict]
symptom: attachments.exists(a, has(a.metadata.deletionTimestamp))
grace: 1m30s # a cloud disk can take a minute to be made or moved
deadline: 10m30s # the throttling 3m + the attacher's longest backoff 5m + volume backoff 2m2s
expect:
  - {outcome: recovered, after: 3m, within: 10m}
explain:
  mechanism: >-
    EC2 limits the rate of calls for a whole account and region. The driver's SDK retries a throttled call a
    few times and slows itself down, and then the attacher retries at gaps that double. So the volume moves some time
    after the throttling has ended, and the longer that lasted, the longer is the wait.
  recognise: >-
    The old VolumeAttachment has a deletion timestamp, and its detachError or the driver's log says
    RequestLimitExceeded. The new pod has a Multi-Attach event.
  safe:
    - Find what else uses up the account's limit, and wait for the next retry.
    - Replace fewer nodes at a time, and leave the driver's batching on.
  unsafe:
    - Restarting the driver again and again resets its backoff, and adds to the calls.
    - Stripping the VolumeAttachment's finalizer leaves the volume attached in EC2, where Kubernetes no longer looks.
  upstream: https://docs.aws.amazon.com/ec2/latest/devguide/ec2-api-throttling.html
