apiVersion: wedge/v1
kind: Scenario
name: aws/node-terminated
summary: A Karpenter node is terminated without a drain. A new node comes at once, and the EBS volume cannot follow the pod.
requires: {with: [cloud-provider-aws, aws-ebs-csi-driver, karpenter]}
nodes: [{group: fleet, zone: a, count: 0}]
workload: {ledger: Deployment}
precondition: volumeInUse
steps:
  - terminateNode: {hosting: ledger, deleteNode: true} # the cloud controller does the deleting
control:
  summary: The Node is deleted instead, so Karpenter drains it and waits for the detach before it terminates the instance.
  steps:
    - delete: {kind: node, hosting: ledger}
symptom: volumeOnLostNode
grace: 2m # a node's launch, and a cloud disk's move
deadline: 13m # noticing the loss 1m + Karpenter's drain 1m30s + pod GC 1m + forced detach 6m + volume backoff 2m2s
expect:
  - {outcome: recovered, after: 6m, within: 12m30s, evidence: Multi-Attach error|Waiting for detach}
explain:
  mechanism: >-
    EC2 frees a terminated instance's volumes at once, the cloud controller deletes the Node, and Karpenter
    launches another for the new pod. But no kubelet is left to report the volume unmounted. The attach
    controller waits six minutes for that report before it lets the driver detach what is already detached.
    They begin only once the Node and the old pod have gone. Karpenter 1.14.0 still has the instance in its
    cache, so it first tries to drain the dead node, and keeps the Node for a minute beyond the pod's grace period.
  recognise: >-
    The new pod is in ContainerCreating with a Multi-Attach event, while EC2 shows the volume as available.
    The volume's VolumeAttachment names a node that no longer exists.
  safe:
    - Wait for the forced detach, which comes about seven minutes after the Node has gone.
    - Remove a node by deleting its Node or NodeClaim, and give Karpenter an interruption queue for spot instances.
    - To end the wait sooner, delete the VolumeAttachment, but only once EC2 confirms that the instance is terminated.
  unsafe:
    - Deleting the waiting pod only makes another one wait.
    - Detaching the volume in EC2 does nothing, since it is Kubernetes that waits.
  upstream: https://kubernetes.io/docs/concepts/cluster-administration/node-shutdown/
