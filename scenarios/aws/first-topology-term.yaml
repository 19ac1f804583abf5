apiVersion: wedge/v1
kind: Scenario
name: aws/first-topology-term
summary: A class allows two zones, each in a term of its own, and a pod that needs a new node may run only in the second.
requires: {with: [aws-ebs-csi-driver, karpenter]}
nodes: [{zone: c, count: 1}]
setup:
  - apply:
      manifests:
        - &class
          apiVersion: storage.k8s.io/v1
          kind: StorageClass
          metadata: {name: two-terms}
          provisioner: ${{ driver }}
          volumeBindingMode: WaitForFirstConsumer
          allowedTopologies:
            - matchLabelExpressions: [{key: topology.kubernetes.io/zone, values: [us-east-1a]}]
            - matchLabelExpressions: [{key: topology.kubernetes.io/zone, values: [us-east-1b]}]
        - <<: *class
          metadata: {name: one-term}
          allowedTopologies:
            - matchLabelExpressions: [{key: topology.kubernetes.io/zone, values: [us-east-1a, us-east-1b]}]
workload: {name: canary, ledger: Deployment, claims: []}
steps:
  - deploy:
      ledger: Deployment
      nodeSelector: &inB {topology.kubernetes.io/zone: us-east-1b}
      claims: [{name: ledger, class: two-terms}]
control:
  summary: The class has both zones in one term.
  steps:
    - deploy: {ledger: Deployment, nodeSelector: *inB, claims: [{name: ledger, class: one-term}]}
symptom: "!scheduled && objects['nodeclaims'].size() == 0"
grace: 2m # a node's launch, and a cloud disk's creation
deadline: 5m30s # the scheduler's retry of unschedulable pods 5m + its 30s period
expect:
  - {outcome: unaffected}
explain:
  mechanism: >-
    Kubernetes takes the terms of allowedTopologies, and of a volume's node affinity, as alternatives.
    Karpenter 1.12.0 reads only the first, finds that it contradicts the pod, and launches nothing.
    Karpenter 1.14.0 tries each term.
  recognise: >-
    The pod is Pending and there is no NodeClaim. Karpenter's FailedScheduling event names a zone that
    the pod does not ask for.
  safe:
    - Make a class that has all of its zones in one term, and use it for the claim.
    - Move to a release of Karpenter that reads every term, such as 1.14.0.
  unsafe:
    - Widening the NodePool does nothing.
  upstream: https://karpenter.sh/docs/concepts/scheduling/#persistent-volume-topology
