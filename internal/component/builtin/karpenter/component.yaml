apiVersion: wedge/v1
kind: Component
name: karpenter
summary: The real Karpenter, on a stand-in for EC2. Pending pods make nodes appear, and idle nodes go. It takes @VERSION.
parameters: {consolidationPolicy: WhenEmptyOrUnderutilized, consolidateAfter: 1m}
namespace: kube-system
cloud: {autoscaler: true}
manifests: [manifests.yaml]
helm:
  chart: charts/karpenter
  values:
    replicas: 1
    nodeSelector: {wedge.dev/role: system}
    controller:
      # A release's chart may still name the image of the release before, and does so by digest.
      image: {tag: "${version}", digest: ""}
      env: [{name: DISABLE_LEADER_ELECTION, value: "true"}]
    settings:
      clusterName: ${cloud.cluster}
      clusterEndpoint: https://kubernetes.default.svc
      # Prices then come from Karpenter's own table.
      isolatedVPC: true
