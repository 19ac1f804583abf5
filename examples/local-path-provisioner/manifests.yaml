apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata: {name: local-path}
provisioner: rancher.io/local-path
volumeBindingMode: WaitForFirstConsumer
---
# The provisioner runs setup and teardown in a helper pod on the volume's node.
apiVersion: v1
kind: ConfigMap
metadata: {name: local-path-config}
data:
  config.json: |
    {"nodePathMap": [{"node": "DEFAULT_PATH_FOR_NON_LISTED_NODES", "paths": ["/var/lib/local-path"]}]}
  setup: busybox mkdir -p -m 0777 -- "$VOL_DIR"
  teardown: busybox rm -rf -- "$VOL_DIR"
  helperPod.yaml: |
    metadata: {name: helper}
    spec:
      containers:
        - {name: helper, image: "${image:helper}", imagePullPolicy: IfNotPresent}
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: provisioner}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: example-local-path-provisioner}
rules:
  - apiGroups: [""]
    resources: [configmaps, nodes, pods/log]
    verbs: [get, list, watch]
  - apiGroups: [""]
    resources: [persistentvolumeclaims]
    verbs: [get, list, watch, update]
  - apiGroups: [""]
    resources: [persistentvolumes, pods]
    verbs: [get, list, watch, create, update, patch, delete]
  - apiGroups: [""]
    resources: [events]
    verbs: [create, patch]
  - apiGroups: [storage.k8s.io]
    resources: [storageclasses]
    verbs: [get, list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: example-local-path-provisioner}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: example-local-path-provisioner}
subjects:
  - {kind: ServiceAccount, name: provisioner, namespace: local-path-provisioner}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: provisioner}
spec:
  selector:
    matchLabels: {app: provisioner}
  template:
    metadata:
      labels: {app: provisioner}
    spec:
      serviceAccountName: provisioner
      containers:
        - name: provisioner
          image: local-path-provisioner
          args: [start, --namespace=local-path-provisioner, --service-account-name=provisioner]
