apiVersion: v1
kind: Namespace
metadata:
  name: wedge-leak-disks
  labels:
    wedge.dev/remedy: leak-disks
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: leak-disks, namespace: wedge-leak-disks}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: wedge-leak-disks}
rules:
  - apiGroups: [""]
    resources: [persistentvolumes]
    verbs: [list, watch, update, delete]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: wedge-leak-disks}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: wedge-leak-disks}
subjects:
  - {kind: ServiceAccount, name: leak-disks, namespace: wedge-leak-disks}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: leak-disks, namespace: wedge-leak-disks}
spec:
  strategy: {type: Recreate}
  selector:
    matchLabels: {app: leak-disks}
  template:
    metadata:
      labels: {app: leak-disks}
    spec:
      serviceAccountName: leak-disks
      containers:
        - name: remedy
          image: wedge-remedy
          imagePullPolicy: IfNotPresent
          args: [leak-disks, "--health=:8080"]
          securityContext:
            runAsUser: 65532
            runAsNonRoot: true
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          readinessProbe:
            httpGet: {path: /readyz, port: 8080}
            periodSeconds: 5
            timeoutSeconds: 5
