apiVersion: wedge/v1
kind: Component
name: unpin-claims
summary: Frees an unbound claim from a selected node that no longer exists.
parameters: {delay: 0s}
namespace: wedge-unpin-claims
manifests: [manifests.yaml]
images:
  - {name: wedge-remedy, builtin: wedge-remedy, args: ["--delay=${delay}"]}
clusterWide: true
