# Applied once, in the namespace of the sandboxes. It needs no change when they come and go.
resources: [deployment.yaml, service.yaml, network-policy.yaml]
configMapGenerator:
  - { name: porthole-router, files: [nginx.conf, start.sh] }
