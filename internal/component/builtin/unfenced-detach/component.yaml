apiVersion: wedge/v1
kind: Component
name: unfenced-detach
summary: Known bad. Detaches volumes from an unreachable node without asking whether its machine is off.
parameters: {delay: 0s}
namespace: wedge-unfenced-detach
manifests: [manifests.yaml]
images:
  - {name: wedge-remedy, builtin: wedge-remedy, args: ["--delay=${delay}"]}
destructive: true
