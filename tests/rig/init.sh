#!/rig/bin/sh
# shellcheck shell=dash
# Process 1 of the guest. It mounts the host's /usr, so that the host's own programs run here, then
# serves guest.py: for each job name read from the second serial port, it runs that script from the
# shared folder and answers with the exit status.
set -eu

/rig/bin/busybox --install -s /rig/bin
PATH=/rig/bin

mount -t proc proc /proc
mount -t sysfs sysfs /sys
mount -t devtmpfs devtmpfs /dev
mount -t tmpfs tmpfs /tmp
for module in /rig/modules/*; do
  insmod "$module"
done
options=trans=virtio,version=9p2000.L,msize=512000
mount -t 9p -o "$options,ro,cache=loose" usr /usr
mount -t 9p -o "$options,ro,cache=loose" testing /testing
mount -t 9p -o "$options" share /share
number=0
while read -r folder; do
  mkdir -p "$folder"
  mount -t 9p -o "$options,ro,cache=loose" "tool$number" "$folder"
  number=$((number + 1))
done </rig/tools
hostname softroce
ip link set lo up
# No address here has a twin, and looking for one takes a second or two.
echo 0 >/proc/sys/net/ipv6/conf/default/accept_dad

exec 3<>/dev/ttyS1
stty raw -echo <&3
echo ready >&3
while read -r job <&3; do
  status=0
  env -i PATH=/usr/local/bin:/usr/bin:/bin /bin/sh -eu "/share/$job.sh" \
    </dev/null >/tmp/.stdout 2>/tmp/.stderr 3>&- || status=$?
  cat /tmp/.stdout >"/share/$job.stdout"
  cat /tmp/.stderr >"/share/$job.stderr"
  echo "$status" >&3
done
