apiVersion: wedge/v1
kind: Scenario
name: lifecycle/bad-mount-option
summary: A StorageClass has a mount option that its disks' filesystem does not know, so the kernel refuses the mount.
requires: {driver: [attaches]}
workload: {name: canary, ledger: Pod, claims: []}
steps:
  - deploy: {ledger: Deployment, claims: [{name: data, mountOptions: [nfsvers=4.1]}]}
control:
  summary: The option is one that the filesystem knows.
  steps:
    - deploy: {ledger: Deployment, claims: [{name: data, mountOptions: [noatime]}]}
symptom: attachments.exists(a, a.status.attached) && pods.exists(p, p.status.phase == 'Pending')
grace: 1m # a cloud disk can take a minute to be made
deadline: 1m30s # the kubelet's first seven tries; no timer ends this
expect:
  - {outcome: stuck, evidence: 'MountDevice failed(?s:.*)(bad option|Unknown parameter)'}
explain:
  mechanism: >-
    Nothing checks a class's mountOptions. They are copied to each new volume, which is made, bound and attached
    without complaint. The kernel is the first to read them, and the kubelet tries the mount again for ever.
  recognise: >-
    The pod stays in ContainerCreating, and a FailedMount event says "wrong fs type, bad option, bad superblock".
    A damaged filesystem gives the same words. The node's dmesg names the option.
  safe:
    - Remove the option from the PersistentVolume's spec.mountOptions, and delete the pod.
    - Correct the class too, for the volumes that it makes later.
  unsafe:
    - Correcting only the class leaves the existing volumes as they are.
    - Formatting the disk because of the words "bad superblock" erases a sound filesystem.
  upstream: https://github.com/kubernetes/kubernetes/issues/101444
