apiVersion: wedge/v1
kind: Component
name: aws-ebs-csi-driver
summary: The real EBS CSI driver, on a stand-in for EC2. Claims are EBS volumes. It takes @VERSION.
namespace: kube-system
cloud: {}
helm:
  chart: charts/aws-ebs-csi-driver
  values:
    # A release's chart still names the image of the release before.
    image: {tag: "v${version}"}
    controller:
      replicaCount: 1
      k8sTagClusterId: ${cloud.cluster}
      nodeSelector: {wedge.dev/role: system}
    node:
      enableWindows: false
      nodeSelector: {wedge.dev/role: worker}
    # One replica needs no leases, and the clock would have to stop for each renewal.
    sidecars:
      provisioner: {leaderElection: {enabled: false}}
      attacher: {leaderElection: {enabled: false}}
      resizer: {additionalArgs: [--leader-election=false]}
    storageClasses:
      - {name: ebs, allowVolumeExpansion: true, parameters: {type: gp3}}
storage: {class: ebs, traits: [attaches, zonal]}
