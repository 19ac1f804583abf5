apiVersion: v1
kind: Namespace
metadata:
  name: wedge-scrub-disks
  labels:
    wedge.dev/remedy: scrub-disks
    pod-security.kubernetes.io/enforce: privileged
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: scrub-disks, namespace: wedge-scrub-disks}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: wedge-scrub-disks}
rules:
  - apiGroups: [""]
    resources: [nodes]
    verbs: [get]
  - apiGroups: [""]
    resources: [persistentvolumes]
    verbs: [get, list, watch, update]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: wedge-scrub-disks}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: wedge-scrub-disks}
subjects:
  - {kind: ServiceAccount, name: scrub-disks, namespace: wedge-scrub-disks}
---
apiVersion: apps/v1
kind: DaemonSet
metadata: {name: scrub-disks, namespace: wedge-scrub-disks}
spec:
  selector:
    matchLabels: {app: scrub-disks}
  template:
    metadata:
      labels: {app: scrub-disks}
    spec:
      serviceAccountName: scrub-disks
      hostPID: true
      nodeSelector: {wedge.dev/role: worker}
      tolerations:
        - operator: Exists
      containers:
        - name: remedy
          image: wedge-remedy
          imagePullPolicy: IfNotPresent
          args: [scrub-disks, "--health=:8080", "--node=$(NODE_NAME)"]
          env:
            - name: NODE_NAME
              valueFrom:
                fieldRef: {fieldPath: spec.nodeName}
            # Where the host keeps mkfs.ext4.
            - {name: PATH, value: "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"}
          securityContext: {privileged: true}
          readinessProbe:
            httpGet: {path: /readyz, port: 8080}
            periodSeconds: 5
            timeoutSeconds: 5
