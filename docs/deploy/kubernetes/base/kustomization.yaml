resources: [pod.yaml, service.yaml]
