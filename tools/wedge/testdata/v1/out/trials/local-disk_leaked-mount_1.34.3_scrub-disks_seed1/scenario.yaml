apiVersion: wedge/v1
kind: Scenario
name: local-disk/leaked-mount
summary: A container holds a private copy of a local disk's mount, so the released disk cannot be formatted, though lsof shows nothing.
nodes:
  - group: a
    zone: a
    count: 1
setup:
  - createVolume:
      name: disk
      source: local
      node: a-1
      disks: 80
workload:
  name: ledger
  ledger: Pod
  replicas: 1
  claims:
    - name: first
      volume: disk
steps:
  - leakMount:
      volume: disk
  - delete:
      workload: ledger
      claim: first
  - reclaimDisk:
      volume: disk
  - deploy:
      name: next
      ledger: Pod
      replicas: 1
      claims:
        - name: second
          volume: disk
symptom: diskHeldByMount
health: healthy && localDisksMounted
grace: 30s
settle: 30s
deadline: 5m30s
expect:
  - outcome: stuck
    evidence: apparently in use by the system
  - with: scrub-disks
    outcome: recovered
    within: 3m0s
explain:
  mechanism: A recursive bind of a folder copies every mount under it. If the bind is private, as a containerized kubelet's or a hostPath pod's often is, an unmount on the host does not reach the copy. The filesystem stays alive in the container's mount namespace, and the kernel refuses to hand the device to mkfs.
  recognise: The volume stays Released, with no event. umount succeeds and lsof is empty, but mkfs says "apparently in use by the system". The device is in some process's /proc/PID/mountinfo.
  safe:
    - Unmount the disk inside the holder's mount namespace, wipe it, and publish the volume again.
    - Give the holder's mount HostToContainer (slave) propagation.
  unsafe:
    - A lazy unmount or a forced mkfs, which formats under a live filesystem.
    - Restarting the holder while the host still has the disk mounted, which copies the mount again.
  upstream: https://kubernetes.io/docs/concepts/storage/volumes/#mount-propagation
