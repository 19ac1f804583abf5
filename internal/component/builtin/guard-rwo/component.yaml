apiVersion: wedge/v1
kind: Component
name: guard-rwo
summary: Keeps a ReadWriteOnce claim from being wanted on two nodes at once.
parameters: {delay: 0s}
namespace: wedge-guard-rwo
manifests: [manifests.yaml]
images:
  - {name: wedge-remedy, builtin: wedge-remedy, args: ["--delay=${delay}"]}
