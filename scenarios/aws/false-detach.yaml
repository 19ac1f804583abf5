apiVersion: wedge/v1
kind: Scenario
name: aws/false-detach
summary: The driver detaches two volumes at once, and one of them is from an instance that EC2 no longer knows.
requires: {with: [aws-ebs-csi-driver]}
nodes: [{zone: a, count: 2}, {group: old, zone: a, count: 1}]
setup:
  - deploy: {name: other, ledger: Deployment, group: old}
workload: {ledger: Deployment, group: a}
precondition: volumeInUse && attachments.size() == 2
steps:
  # Both detaches wait for the driver's controller, so they share its first batch of lookups.
  - &stopDriver
    patch: {kind: deployment, namespace: kube-system, name: ebs-csi-controller, merge: {spec: {replicas: 0}}}
  - &driverGone
    wait: {until: "!objects['kube-system/pods'].exists(p, p.metadata.name.startsWith('ebs-csi-controller'))"}
  - &release {delete: {workload: other}}
  - &oneWaits {wait: {until: "attachments.exists(a, has(a.metadata.deletionTimestamp))"}}
  - &terminate {terminateNode: {node: old-1, deleteNode: true}}
  - failCloud: {forget: true, node: old-1}
  - &cordon {patch: {kind: node, hosting: ledger, merge: {spec: {unschedulable: true}}}}
  - &evict {delete: {kind: pod, workload: ledger, evict: true}}
  - &bothWait {wait: {until: "attachments.all(a, has(a.metadata.deletionTimestamp))"}}
  - &startDriver
    patch: {kind: deployment, namespace: kube-system, name: ebs-csi-controller, merge: {spec: {replicas: 1}}}
control:
  summary: EC2 still lists the terminated instance.
  steps: [*stopDriver, *driverGone, *release, *oneWaits, *terminate, *cordon, *evict, *bothWait, *startDriver]
symptom: disks.exists(d, d.claim == 'ledger' && d.nodes.exists(n, !attachments.exists(a, a.spec.nodeName == n)))
grace: 1m30s # a cloud disk can take a minute to be made or moved
deadline: 2m30s # volume backoff 2m2s
expect:
  - {outcome: unaffected}
explain:
  mechanism: >-
    With batching, which its chart turns on, the driver looks up the instances of half a second's calls in
    one DescribeInstances. One unknown id fails that whole call. Driver 1.44.0 then takes every instance of the
    batch for gone, and reports each detach as done without calling DetachVolume. Driver 1.56.0 fails the
    batch, and looks the unknown id up by itself on the retry.
  recognise: >-
    The new VolumeAttachment fails with VolumeInUse. EC2 shows the volume attached to a running instance
    for which Kubernetes has no VolumeAttachment.
  safe:
    - Check that the old instance has the volume unmounted, and detach it in EC2.
    - Move to a release of the driver that keeps unknown ids out of a batch, such as 1.56.0.
  unsafe:
    - Deleting the waiting pod only makes another one wait.
    - Deleting the new VolumeAttachment does nothing, since it names the wrong instance.
  upstream: https://github.com/kubernetes-sigs/aws-ebs-csi-driver/pull/2817
