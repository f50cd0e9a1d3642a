# PORTHOLE_TOKEN=$(openssl rand -hex 16) docker compose up
services:
  sandbox:
    build: ../..
    ports: ['127.0.0.1:6080:6080']
    environment:
      PORTHOLE_TOKEN: ${PORTHOLE_TOKEN:?set it to a secret}
      PORTHOLE_PUBLIC_URL: http://127.0.0.1:6080
    cap_drop: [ALL]
    security_opt: ['no-new-privileges:true']
    cpus: 2
    mem_limit: 4g
    restart: unless-stopped
