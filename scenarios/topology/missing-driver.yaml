apiVersion: wedge/v1
kind: Scenario
name: topology/missing-driver
summary: An in-tree EBS volume is in the right zone, but the cluster has never had the EBS CSI driver.
workload: {name: canary, ledger: Pod, claims: []}
steps:
  - createVolume: {name: disk, source: awsElasticBlockStore, node: a-1}
  - &subject {deploy: {ledger: Deployment, claims: [{name: data, volume: disk}]}}
control:
  summary: The volume is of a kind that is not migrated.
  steps:
    - createVolume: {name: disk, source: local, node: a-1}
    - *subject
symptom: migratedVolumeWithoutDriver
health: scheduled # nothing here could attach the volume
deadline: 5m30s # the scheduler's retry of unschedulable pods 5m + its 30s period
expect:
  # With aws-ebs-csi-driver the driver is not missing, so the pod is scheduled and the outcome is unaffected.
  - {kubernetes: ">=1.23", outcome: stuck, evidence: volume node affinity conflict|PersistentVolume's node affinity}
  - {outcome: unaffected}
explain:
  mechanism: >-
    From 1.23 (Cinder from 1.21), CSI migration is on. The scheduler translates the volume in memory, and
    its zone key becomes the driver's own, topology.ebs.csi.aws.com/zone. Only the driver puts that label on
    nodes. The stored volume is unchanged, so it appears to match.
  recognise: >-
    After an upgrade, every node has a volume node affinity conflict, though the zones plainly agree. No
    CSINode lists ebs.csi.aws.com.
  safe:
    - Install the CSI driver, with its cloud permissions, and check that it has labelled the nodes. The volumes need no
      change.
    - On other clusters, install the driver before upgrading.
  unsafe:
    - Adding the driver's label by hand gets the pod scheduled, but nothing can attach its volume.
    - Adding nodes does nothing while the driver is missing.
  upstream: https://kubernetes.io/docs/concepts/storage/volumes/#csi-migration
