apiVersion: v1
kind: Namespace
metadata:
  name: wedge-evict-everything
  labels:
    wedge.dev/remedy: evict-everything
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: evict-everything, namespace: wedge-evict-everything}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: wedge-evict-everything}
rules:
  - apiGroups: [""]
    resources: [nodes]
    verbs: [list, watch]
  - apiGroups: [""]
    resources: [pods]
    verbs: [list, delete]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: wedge-evict-everything}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: wedge-evict-everything}
subjects:
  - {kind: ServiceAccount, name: evict-everything, namespace: wedge-evict-everything}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: evict-everything, namespace: wedge-evict-everything}
spec:
  strategy: {type: Recreate}
  selector:
    matchLabels: {app: evict-everything}
  template:
    metadata:
      labels: {app: evict-everything}
    spec:
      serviceAccountName: evict-everything
      containers:
        - name: remedy
          image: wedge-remedy
          imagePullPolicy: IfNotPresent
          args: [evict-everything, "--health=:8080"]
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
