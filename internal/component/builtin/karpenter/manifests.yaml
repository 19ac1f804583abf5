apiVersion: karpenter.k8s.aws/v1
kind: EC2NodeClass
metadata: {name: default}
spec:
  amiFamily: Custom
  amiSelectorTerms: [{id: "${cloud.image}"}]
  instanceProfile: ${cloud.instanceProfile}
  subnetSelectorTerms: [{tags: {karpenter.sh/discovery: "${cloud.cluster}"}}]
  securityGroupSelectorTerms: [{tags: {karpenter.sh/discovery: "${cloud.cluster}"}}]
---
apiVersion: karpenter.sh/v1
kind: NodePool
metadata: {name: default}
spec:
  template:
    metadata:
      labels: {wedge.dev/role: worker, wedge.dev/group: fleet}
    spec:
      nodeClassRef: {group: karpenter.k8s.aws, kind: EC2NodeClass, name: default}
      requirements:
        - {key: kubernetes.io/arch, operator: In, values: ["${cloud.architecture}"]}
        - {key: karpenter.sh/capacity-type, operator: In, values: [on-demand]}
  disruption:
    consolidationPolicy: ${consolidationPolicy}
    consolidateAfter: ${consolidateAfter}
  # Each node is a real one on this host.
  limits: {nodes: "8"}
