apiVersion: v1
kind: Namespace
metadata:
  name: wedge-add-rwx
  labels:
    wedge.dev/remedy: add-rwx
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: add-rwx, namespace: wedge-add-rwx}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: wedge-add-rwx}
rules:
  - apiGroups: [""]
    resources: [persistentvolumes]
    verbs: [list, watch, update]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: wedge-add-rwx}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: wedge-add-rwx}
subjects:
  - {kind: ServiceAccount, name: add-rwx, namespace: wedge-add-rwx}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: add-rwx, namespace: wedge-add-rwx}
spec:
  strategy: {type: Recreate}
  selector:
    matchLabels: {app: add-rwx}
  template:
    metadata:
      labels: {app: add-rwx}
    spec:
      serviceAccountName: add-rwx
      containers:
        - name: remedy
          image: wedge-remedy
          imagePullPolicy: IfNotPresent
          args: [add-rwx, "--health=:8080"]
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
