image:
  repository: registry.example.com/janitor
  tag: 1.0.0
# How long a rejected pod is left for people to look at.
delay: 10m
