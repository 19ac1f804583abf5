apiVersion: wedge/v1
kind: Scenario
name: upstream/terminating-claim-unmounted
summary: A claim is deleted while its pod runs, so it stays Terminating. The kubelet then restarts.
workload: {ledger: Deployment}
precondition: volumeInUse
steps:
  - delete: {kind: pvc, claim: ledger, wait: false}
  - &restart {restartKubelet: {hosting: ledger}}
control:
  summary: The claim is not being deleted.
  steps: [*restart]
symptom: healthy && !mounts.exists(m, m.claim == 'ledger')
# The container keeps its own copy of the mount, and goes on writing for a while.
health: healthy && mounts.exists(m, m.claim == 'ledger' && m.kind == 'publish')
deadline: 45s # no timer ends this; the kubelet looks at its pods' volumes ten times a second
expect:
  - {kubernetes: ">=1.32.5", outcome: unaffected}
  - {kubernetes: ">=1.29 <=1.30.3 || >=1.31 <=1.31.4 || >=1.32 <=1.32.3", outcome: stuck}
explain:
  mechanism: >-
    A kubelet that starts works out from its pods which volumes it should have. Before 1.33, and the patch releases
    that took the fix, it refused a claim that was being deleted. It then found mounts that nothing wanted, and
    unmounted them from under the running pod. The volume is no longer reported as in use, so nothing holds back
    its detach.
  recognise: >-
    The pod is Running and its claim is Terminating, but the node has no mount of the volume and does not list it
    under volumesInUse. The kubelet logs "PVC is being deleted".
  safe:
    - Copy the data out, or set the volume's reclaim policy to Retain, before the pod stops. The claim goes with the pod.
    - Upgrade the kubelet to a release with the fix.
  unsafe:
    - Deleting the pod to have it mounted again lets the claim's deletion finish, and the disk goes with it.
  upstream: https://github.com/kubernetes/kubernetes/pull/130335
