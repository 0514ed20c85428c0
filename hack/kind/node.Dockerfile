# A kind node from Debian's containerd and kind's own entrypoint and units, with no way out of its network.
# The test mounts Kubernetes and the pods' programs at /programs.
ARG DEBIAN
FROM $DEBIAN
ARG VERSION
ARG GO_SETTINGS
COPY files/ /
COPY isolate.sh pods.tar /e2e/
# Every container finds the programs in /usr/local/bin. Copying them into images, and those into each node, takes
# minutes under emulation.
RUN set -eu; \
    rm -f /etc/systemd/system/*.wants/* /lib/systemd/system/multi-user.target.wants/* /lib/systemd/system/sysinit.target.wants/systemd-tmpfiles-setup*; \
    ln -s /lib/systemd/systemd /sbin/init; \
    ln -s /usr/bin/containerd /usr/local/bin/containerd; \
    ln -s /programs/kubelet /programs/kubeadm /programs/kubectl /usr/bin; \
    mkdir -p /opt/cni /etc/kubernetes/manifests; \
    ln -s /usr/lib/cni /opt/cni/bin; \
    printf 'ExecStartPre=ctr --namespace k8s.io images import /e2e/pods.tar\nTimeoutStartSec=infinity\n' >>/etc/systemd/system/kubelet.service.d/11-kind.conf; \
    sed -i 's,sandbox_image = .*,sandbox_image = "example.com/programs:e2e",' /etc/containerd/config.toml; \
    ctr oci spec | jq 'del(.process.rlimits) | .mounts += [{source: "/programs", destination: "/usr/local/bin", type: "bind", options: ["bind", "ro"]}]' >/etc/containerd/cri-base.json; \
    systemctl enable containerd kubelet undo-mount-hacks; \
    systemctl mask systemd-binfmt; \
    echo ReadKMsg=no >>/etc/systemd/journald.conf; \
    echo "DefaultEnvironment=$GO_SETTINGS" >>/etc/systemd/system.conf; \
    echo "$VERSION" >/kind/version
ENV container=docker PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin
STOPSIGNAL SIGRTMIN+3
ENTRYPOINT ["/e2e/isolate.sh", "/usr/local/bin/entrypoint", "/sbin/init"]
