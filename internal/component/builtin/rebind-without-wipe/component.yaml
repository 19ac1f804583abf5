apiVersion: wedge/v1
kind: Component
name: rebind-without-wipe
summary: Known bad. Makes a released volume available again with its last user's data on it.
parameters: {delay: 0s}
namespace: wedge-rebind-without-wipe
manifests: [manifests.yaml]
images:
  - {name: wedge-remedy, builtin: wedge-remedy, args: ["--delay=${delay}"]}
destructive: true
