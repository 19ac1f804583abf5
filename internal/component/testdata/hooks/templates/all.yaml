apiVersion: test.wedge.dev/v1
kind: Note
metadata: {name: note}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: seen}
data:
  kubernetes: {{ .Capabilities.KubeVersion.Version | quote }}
  kinds: {{ .Capabilities.APIVersions.Has "apps/v1/Deployment" | quote }}
  word: {{ .Values.word | quote }}
  tag: {{ .Values.tag | quote }}
  password: {{ .Values.auth.password | default "" | quote }}
{{- range $name, $exit := dict "pre-install" 0 "test" 1 "pre-delete" 1 }}
---
apiVersion: batch/v1
kind: Job
metadata:
  name: {{ $name }}
  annotations: {helm.sh/hook: {{ $name }}}
spec:
  backoffLimit: 0
  template:
    spec:
      restartPolicy: Never
      containers:
        - {name: hook, image: "{{ $.Values.image }}:{{ $.Values.tag }}", args: ["exit={{ $exit }}"]}
{{- end }}
