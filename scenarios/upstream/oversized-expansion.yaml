apiVersion: wedge/v1
kind: Scenario
name: upstream/oversized-expansion
summary: A claim is expanded to more than the backend allows, and its owner then asks for a size that fits.
requires: {driver: [expands]}
nodes: [{zone: a, count: 1}]
workload: {ledger: Deployment}
precondition: volumeInUse
steps:
  - patch: {kind: pvc, name: ledger, merge: {spec: {resources: {requests: {storage: 10Pi}}}}}
  - wait:
      until: >-
        claims.exists(c, has(c.status.conditions) && c.status.conditions.exists(x, x.type == 'ControllerResizeError'))
  # The resizer can lose a change that is made in the same moment as its own.
  - wait: {for: 30s}
  - &fit
    patch: {kind: pvc, name: ledger, merge: {spec: {resources: {requests: {storage: 2Gi}}}}, refusal: tolerated}
control:
  summary: The first request fits.
  steps: [*fit]
symptom: claims.exists(c, c.spec.resources.requests.storage == '10Pi')
health: healthy && claims.all(c, c.status.capacity.storage == '2Gi')
grace: 2m # the kubelet grows a filesystem at the pod's next sync, within 1m30s
deadline: 8m # the resizer's longest backoff 5m + that sync, and a margin
expect:
  - {kubernetes: "<1.32", outcome: stuck}
  - {kubernetes: ">=1.32", outcome: unaffected}
explain:
  mechanism: >-
    The backend refuses the size for good, and the resizer goes on asking for it. Before 1.32 the API server refuses
    any request that is smaller than the last, so the claim can never grow again. Since 1.32 a request need only be
    larger than the claim's present capacity.
  recognise: >-
    The claim has VolumeResizeFailed events, and its capacity has not changed. An edit is refused with "field can not
    be less than previous value".
  safe:
    - On 1.32 or later, ask for a size that the backend allows. Before that, give the volume the Retain policy, delete
      the claim, clear the volume's claimRef, and make the claim again with its volumeName.
    - Limit the size of claims with a LimitRange.
  unsafe:
    - Deleting the claim while its volume has the Delete policy deletes the data.
  upstream: https://github.com/kubernetes-csi/external-resizer/issues/132
