apiVersion: v1
kind: Namespace
metadata:
  name: wedge-reap-rejected-pods
  labels:
    wedge.dev/remedy: reap-rejected-pods
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: reap-rejected-pods, namespace: wedge-reap-rejected-pods}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: wedge-reap-rejected-pods}
rules:
  - apiGroups: [""]
    resources: [pods]
    verbs: [list, watch, delete]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: wedge-reap-rejected-pods}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: wedge-reap-rejected-pods}
subjects:
  - {kind: ServiceAccount, name: reap-rejected-pods, namespace: wedge-reap-rejected-pods}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: reap-rejected-pods, namespace: wedge-reap-rejected-pods}
spec:
  strategy: {type: Recreate}
  selector:
    matchLabels: {app: reap-rejected-pods}
  template:
    metadata:
      labels: {app: reap-rejected-pods}
    spec:
      serviceAccountName: reap-rejected-pods
      containers:
        - name: remedy
          image: wedge-remedy
          imagePullPolicy: IfNotPresent
          args: [reap-rejected-pods, "--health=:8080"]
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
