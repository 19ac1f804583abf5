apiVersion: wedge/v1
kind: Scenario
name: local-disk/claim-terminating
summary: A claim is deleted while a Completed pod still names it. It stays Terminating.
nodes:
  - group: a
    zone: a
    count: 1
setup:
  - createVolume:
      name: disk
      source: local
      node: a-1
  - reclaimDisk:
      volume: disk
workload:
  name: ledger
  ledger: Pod
  replicas: 1
  claims:
    - name: data
      volume: disk
  once: true
precondition: pods.exists(p, p.status.phase == 'Succeeded')
steps:
  - delete:
      claim: data
symptom: claimTerminating
health: claims.size() == 0
grace: 30s
settle: 30s
deadline: 1m0s
expect:
  - outcome: stuck
explain:
  mechanism: The pvc-protection finalizer stays on a claim for as long as any scheduled pod names it, even one that has finished. A Job's old pods are the usual holders.
  recognise: The claim is Terminating, and kubectl describe lists a pod under "Used By".
  safe:
    - Delete the pods that name the claim.
    - Give Jobs a ttlSecondsAfterFinished.
  unsafe:
    - Clearing the finalizer. The disk is wiped or deleted, even under a running pod.
  upstream: https://kubernetes.io/docs/concepts/storage/persistent-volumes/#storage-object-in-use-protection
