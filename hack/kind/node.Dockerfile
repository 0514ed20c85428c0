# Adds to a kind node what the test needs of it: no way out of its network, and the images of its pods.
ARG BASE
FROM $BASE
COPY images/ /e2e/images/
COPY isolate.sh load-images.sh /e2e/
RUN printf '[Service]\nTimeoutStartSec=infinity\nExecStartPre=/e2e/load-images.sh\n' >/etc/systemd/system/kubelet.service.d/20-images.conf
ENTRYPOINT ["/e2e/isolate.sh", "/usr/local/bin/entrypoint", "/sbin/init"]
