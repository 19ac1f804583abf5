apiVersion: wedge/v1
kind: Scenario
name: node-loss/node-deleted
summary: A machine is terminated without a drain and its Node is deleted. The disk cannot follow the pod.
requires: {driver: [attaches]}
nodes: [{zone: a, count: 2}]
workload: {ledger: Deployment}
precondition: volumeInUse
steps:
  - terminateNode: {hosting: ledger, deleteNode: true}
symptom: volumeOnLostNode
deadline: 9m30s # pod GC 1m + forced detach 6m + volume backoff 2m2s
expect:
  - {outcome: recovered, after: 6m, within: 8m, evidence: Multi-Attach error|Waiting for detach}
  - {with: release-dead-node, outcome: recovered, within: 3m}
explain:
  mechanism: >-
    The attach controller detaches a volume once no pod on its node wants it and the kubelet has reported
    it unmounted. Pod garbage collection removes the dead node's pod within a minute, but no kubelet is
    left to report. The controller waits six minutes, which no flag shortens, and then detaches by force.
  recognise: >-
    The new pod is in ContainerCreating, with a FailedAttachVolume event that says "already exclusively
    attached". The volume's VolumeAttachment names a node that no longer exists.
  safe:
    - Wait. It clears by itself about seven minutes after the Node is deleted.
    - Drain nodes, and let their attachments go, before they are terminated.
    - Once the cloud confirms that the machine is gone, delete its VolumeAttachment.
  unsafe:
    - Stripping the attachment's finalizer, which leaves the disk attached behind Kubernetes' back.
    - Removing the claim's selected-node annotation, which does nothing on a bound claim.
  upstream: https://kubernetes.io/docs/concepts/cluster-administration/node-shutdown/
