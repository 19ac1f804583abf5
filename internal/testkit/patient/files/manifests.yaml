apiVersion: v1
kind: ServiceAccount
metadata: {name: patient, namespace: kube-system}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: patient}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: cluster-admin}
subjects: [{kind: ServiceAccount, name: patient, namespace: kube-system}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: patient, namespace: kube-system}
spec:
  selector: {matchLabels: {app: patient}}
  template:
    metadata: {labels: {app: patient}}
    spec:
      serviceAccountName: patient
      containers: [{name: remedy, image: patient, command: [/remedy]}]
