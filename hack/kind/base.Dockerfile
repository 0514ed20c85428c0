# A kind node from Debian's containerd, kind's own entrypoint and units, and Kubernetes as it is built here.
ARG DEBIAN
FROM $DEBIAN
ARG VERSION
COPY files/ /
COPY bin/ /usr/bin/
RUN set -eu; \
    rm -f /etc/systemd/system/*.wants/* /lib/systemd/system/multi-user.target.wants/* /lib/systemd/system/sysinit.target.wants/systemd-tmpfiles-setup*; \
    ln -s /lib/systemd/systemd /sbin/init; \
    ln -s /usr/bin/containerd /usr/local/bin/containerd; \
    mkdir -p /opt/cni /etc/kubernetes/manifests; \
    ln -s /usr/lib/cni /opt/cni/bin; \
    systemctl enable containerd kubelet undo-mount-hacks; \
    systemctl mask systemd-binfmt; \
    echo ReadKMsg=no >>/etc/systemd/journald.conf; \
    ctr oci spec | jq 'del(.process.rlimits)' >/etc/containerd/cri-base.json; \
    echo "$VERSION" >/kind/version
ENV container=docker PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin
STOPSIGNAL SIGRTMIN+3
