apiVersion: wedge/v1
kind: Scenario
name: upstream/default-class-late
summary: A claim that names no class is made before the cluster has a default one, as when an app is installed first.
precondition: >-
  !classes.exists(c, c.metadata.?annotations[?'storageclass.kubernetes.io/is-default-class'].orValue('') == 'true')
steps:
  - &claim
    apply:
      manifests:
        apiVersion: v1
        kind: PersistentVolumeClaim
        metadata: {name: ledger}
        spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
  - &class
    apply:
      manifests:
        apiVersion: storage.k8s.io/v1
        kind: StorageClass
        metadata:
          name: ${{ namespace }}-default
          annotations: {storageclass.kubernetes.io/is-default-class: "true"}
        provisioner: ${{ driver }}
        volumeBindingMode: WaitForFirstConsumer
  # Claims get the class within 15s. The scheduler can miss that if the pod is already waiting, and then takes 5m.
  - wait: {for: 30s}
  - &app {deploy: {ledger: Deployment}}
control:
  summary: The class comes first.
  steps: [*class, *claim, *app]
symptom: claims.exists(c, !has(c.spec.storageClassName))
grace: 1m # unbound claims are looked at again every 15s, and then a disk is made
deadline: 5m30s # the scheduler tries an unschedulable pod again after 5m, checked every 30s
expect:
  - {kubernetes: ">=1.26", outcome: unaffected}
  - {outcome: stuck, evidence: unbound immediate PersistentVolumeClaims}
explain:
  mechanism: >-
    Before 1.26, a claim got the default class only at admission. One that came too early kept no class, which asks
    for a volume that has none, and so it waited for ever. From 1.26 the volume controller fills the class in later.
  recognise: >-
    The claim is Pending with an empty STORAGECLASS column, though the cluster has a default class. Its event says "no
    persistent volumes available for this claim and no storage class is set".
  safe:
    - Delete the claim, which holds no data yet, and make it again.
    - Name the class in each claim, or install the default class before the apps.
  unsafe:
    - Before 1.26 the API server refuses a patch that gives the claim a class.
  upstream: https://github.com/kubernetes/kubernetes/issues/99629
