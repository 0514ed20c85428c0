#!/bin/bash
# The first process of a node. It leaves the node and its pods no route out of the test's Docker network, sets up the
# pods' network, and runs its arguments.
set -euo pipefail

# These are kind's defaults.
pods=10.244 services=10.96.0.0/16
read -r network _ < <(ip -4 route show dev eth0 scope link)
address=$(ip -4 -brief address show eth0 | awk '{sub("/.*", "", $3); print $3}')

# kind's entrypoint reads the default route, so that stays. But only these ranges may use the table that it is in.
for range in "$network" "$pods.0.0/16" "$services"; do
  ip rule add priority 100 to "$range" lookup main
done
ip rule add priority 200 unreachable
ip route add "$services" dev eth0
ip route add unreachable "$pods.0.0/16"
# The entrypoint looks this name up, and the engine would pass the question on.
echo '127.0.0.1 host.docker.internal' >>/etc/hosts

# A node's pods have the range that the last byte of its address gives, so no daemon has to hand out routes.
own=${address##*.}
for node in {2..9}; do
  ((node == own)) || ip route add "$pods.$node.0/24" via "${address%.*}.$node"
done
mkdir -p /etc/cni/net.d
cat >/etc/cni/net.d/10-static.conflist <<EOF
{"cniVersion": "0.3.1", "name": "static", "plugins": [{
  "type": "ptp", "ipMasq": true, "mtu": $(cat /sys/class/net/eth0/mtu),
  "ipam": {"type": "host-local", "ranges": [[{"subnet": "$pods.$own.0/24"}]], "routes": [{"dst": "0.0.0.0/0"}]}
}]}
EOF

# containerd's files are on a volume, so it does not matter which storage driver the engine has.
export KIND_EXPERIMENTAL_CONTAINERD_SNAPSHOTTER=${KIND_EXPERIMENTAL_CONTAINERD_SNAPSHOTTER:-overlayfs}
exec "$@"
