apiVersion: wedge/v1
kind: Scenario
name: local-disk/nested-mount
summary: Something is mounted inside a released local disk, so it cannot be unmounted, though lsof shows nothing.
nodes:
  - group: a
    zone: a
    count: 1
setup:
  - createVolume:
      name: disk
      source: local
      node: a-1
workload:
  name: ledger
  ledger: Pod
  replicas: 1
  claims:
    - name: first
      volume: disk
steps:
  - obstructDisk:
      volume: disk
      with: nested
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
    evidence: target is busy
  - with: scrub-disks
    outcome: recovered
    within: 3m0s
explain:
  mechanism: The kernel refuses to unmount a filesystem that has another mounted inside it. No process is to blame, so lsof is empty. The disk is never wiped, so it keeps the last claim's data.
  recognise: The volume stays Released, and umount says "target is busy". findmnt -R on the disk's folder shows the inner mount.
  safe:
    - Unmount from the inside out, then wipe and publish the volume again.
  unsafe:
    - A lazy unmount, which only hides the filesystem.
    - Clearing the volume's claimRef, which hands the old data to the next claim.
  upstream: https://kubernetes.io/docs/concepts/storage/volumes/#local
