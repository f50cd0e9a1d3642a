#!/bin/sh
# Starts nginx with the pod's name server and domain, since nginx does not read resolv.conf itself.
# The first search domain of a pod is NAMESPACE.svc.CLUSTER_DOMAIN.
set -eu

server=$(awk '$1 == "nameserver" { print $2; exit }' /etc/resolv.conf)
domain=$(awk '$1 == "search" { print $2; exit }' /etc/resolv.conf)

cat >/tmp/cluster.conf <<END
resolver $server valid=5s;
map "" \$service_domain { default $domain; }
END
exec nginx -c /config/nginx.conf
