apiVersion: wedge/v1
kind: Component
name: descheduler
summary: The descheduler's RemoveFailedPods, which evicts the pods that a kubelet has rejected.
parameters:
  interval: 5s
manifests: [manifests.yaml]
images:
  # Built from source, so that no registry is needed.
  - name: descheduler
    go: sigs.k8s.io/descheduler/cmd/descheduler@v0.36.0
promises:
  - {scenario: labels/removed-then-restart, outcome: recovered}
