resources: [pod.yaml, service.yaml, ingress.yaml]
