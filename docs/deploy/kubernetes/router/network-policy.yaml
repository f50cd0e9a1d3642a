# Only the router and your backend may connect to a sandbox, and only to its gateway.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: sandboxes
spec:
  podSelector:
    matchExpressions: [{ key: sandbox, operator: Exists }]
  policyTypes: [Ingress]
  ingress:
    - from:
        - podSelector: { matchLabels: { app: porthole-router } }
        - namespaceSelector: {}
          podSelector: { matchLabels: { porthole-client: 'true' } }
      ports:
        - { port: http }
