apiVersion: wedge/v1
kind: Component
name: evict-everything
summary: Known bad. Answers trouble on one node by deleting pods on all of them.
parameters: {delay: 0s}
namespace: wedge-evict-everything
manifests: [manifests.yaml]
images:
  - {name: wedge-remedy, builtin: wedge-remedy, args: ["--delay=${delay}"]}
destructive: true
