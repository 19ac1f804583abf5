apiVersion: v1
kind: Namespace
metadata:
  name: wedge-unpin-claims
  labels:
    wedge.dev/remedy: unpin-claims
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: unpin-claims, namespace: wedge-unpin-claims}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: wedge-unpin-claims}
rules:
  - apiGroups: [""]
    resources: [nodes]
    verbs: [get, list, watch]
  - apiGroups: [""]
    resources: [events]
    verbs: [list, watch]
  - apiGroups: [""]
    resources: [persistentvolumeclaims]
    verbs: [list, watch, update]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: wedge-unpin-claims}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: wedge-unpin-claims}
subjects:
  - {kind: ServiceAccount, name: unpin-claims, namespace: wedge-unpin-claims}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: unpin-claims, namespace: wedge-unpin-claims}
spec:
  strategy: {type: Recreate}
  selector:
    matchLabels: {app: unpin-claims}
  template:
    metadata:
      labels: {app: unpin-claims}
    spec:
      serviceAccountName: unpin-claims
      containers:
        - name: remedy
          image: wedge-remedy
          imagePullPolicy: IfNotPresent
          args: [unpin-claims, "--health=:8080"]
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
