apiVersion: v2
name: janitor
description: Deletes the pods that a kubelet has rejected.
version: 0.1.0
