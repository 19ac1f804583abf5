apiVersion: wedge/v1
kind: Component
name: local-path-provisioner
summary: Rancher's provisioner of volumes that are folders on a node.
parameters:
  # A static build, such as that of Debian's and Ubuntu's package busybox-static.
  busybox: /bin/busybox
manifests: [manifests.yaml]
images:
  # Both are made here, so that no registry is needed.
  - name: local-path-provisioner
    go: github.com/rancher/local-path-provisioner@v0.0.37
  - name: helper
    files: {/bin/sh: "${busybox}", /bin/busybox: "${busybox}"}
# Its volumes neither attach nor belong to a zone, so it lists no traits.
storage: {class: local-path}
