namePrefix: overlaid-
resources: [map.yaml]
