apiVersion: wedge/v1
kind: Component
name: reap-rejected-pods
summary: Deletes the pods that a kubelet has rejected.
parameters: {delay: 0s}
namespace: wedge-reap-rejected-pods
manifests: [manifests.yaml]
images:
  - {name: wedge-remedy, builtin: wedge-remedy, args: ["--delay=${delay}"]}
clusterWide: true
