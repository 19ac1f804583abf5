apiVersion: v1
kind: ConfigMap
metadata: {name: map}
data: {word: "${word}"}
