apiVersion: wedge/v1
kind: Component
name: late-binding
summary: Makes volumes wait for their first pod, so that they are made in its zone.
parameters: {delay: 0s}
namespace: wedge-late-binding
manifests: [manifests.yaml]
images:
  - {name: wedge-remedy, builtin: wedge-remedy, args: ["--delay=${delay}"]}
