apiVersion: wedge/v1
kind: Scenario
name: aws/stuck-attach
summary: A volume moves to another node, and EC2 leaves that one attachment in the state attaching. A fresh one would work.
requires: {with: [aws-ebs-csi-driver]}
nodes: [{zone: a, count: 2}]
workload: {ledger: Deployment}
precondition: volumeInUse
steps:
  - failCloud: {call: AttachVolume, stuck: true, times: 1}
  - &move {drain: {hosting: ledger}}
control:
  summary: The attachment goes through.
  steps: [*move]
symptom: attachments.exists(a, !a.status.attached && !has(a.metadata.deletionTimestamp))
grace: 1m30s # a cloud disk can take a minute to be made or moved
deadline: 13m # two of the attacher's calls, to which the chart of 1.56.0 gives 6m each
expect:
  - {outcome: recovered, within: 6m}
explain:
  mechanism: >-
    EC2 accepts AttachVolume and attaches in the background. Driver 1.44.0 takes a volume that the instance
    already lists as one to wait for, so each retry only waits again. Driver 1.56.0 detaches a volume that has
    been attaching for 90 seconds and fails the call, and the retry attaches it afresh.
  recognise: >-
    The pod is in ContainerCreating, and its VolumeAttachment is not attached. DescribeVolumes shows an
    attachment in the state attaching, with an AttachTime that is minutes old.
  safe:
    - Detach the volume in EC2. The driver's next retry attaches it again.
    - Move to a release of the driver that retries a stuck attachment, such as 1.56.0.
  unsafe:
    - Restarting the driver does nothing, since the state is EC2's.
    - Stripping the VolumeAttachment's finalizer leaves the attachment in EC2, where Kubernetes no longer looks.
  upstream: https://github.com/kubernetes-sigs/aws-ebs-csi-driver/pull/2833
