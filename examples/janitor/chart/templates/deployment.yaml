apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ .Release.Name }}
spec:
  selector:
    matchLabels: {app: janitor}
  template:
    metadata:
      labels: {app: janitor}
    spec:
      serviceAccountName: {{ .Release.Name }}
      containers:
        - name: janitor
          image: "{{ .Values.image.repository }}:{{ .Values.image.tag }}"
          args: [reap-rejected-pods, "--delay={{ .Values.delay }}", "--health=:8080"]
          readinessProbe:
            httpGet: {path: /readyz, port: 8080}
            periodSeconds: 1
