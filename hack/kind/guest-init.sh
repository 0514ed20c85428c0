#!/bin/bash
# All that the guest runs: a Docker engine. Its addresses and ports are those of test/internal/guest.
set -euo pipefail
export PATH=/usr/sbin:/usr/bin

mount -t cgroup2 none /sys/fs/cgroup
mkdir -p /programs /dev/pts /dev/shm
mount -o ro /dev/vdb /programs
modprobe -a virtio_net virtio_rng overlay

# There is no default route.
ip link set lo up
ip link set eth0 up
ip address add 10.0.2.15/24 dev eth0

# What the host sends goes to loopback, where the engine listens and kind publishes its API servers.
echo 1 >/proc/sys/net/ipv4/conf/eth0/route_localnet
iptables -t nat -A PREROUTING -i eth0 -p tcp -j DNAT --to-destination 127.0.0.1
# What containers send to these ports of their gateway goes to the test's own listeners.
iptables -t nat -A PREROUTING -p tcp --dport 8001:8002 -m addrtype --dst-type LOCAL -j DNAT --to-destination 10.0.2.100
iptables -t nat -A POSTROUTING -o eth0 -j MASQUERADE

# Each switch between processes empties the emulator's caches. Coarser timers and no preemption on waking halve their number.
echo 4000000 >/proc/self/timerslack_ns
exec chrt --batch 0 dockerd --host tcp://127.0.0.1:2375 --tls=false --bridge none
