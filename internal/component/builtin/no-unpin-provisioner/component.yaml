apiVersion: wedge/v1
kind: Component
name: no-unpin-provisioner
summary: Known bad. A provisioner that leaves a claim pinned to a node that is gone, as external-provisioner 3.4.0 did.
provisioner: {builtin: wedge-remedy, args: [no-unpin-provisioner]}
