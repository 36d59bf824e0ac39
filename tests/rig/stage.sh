# shellcheck shell=sh
# Functions that put the guest in a state. Device N is rxeN, on the interface dN. The kernel updates
# ports and GID tables in the background, so each function waits until its change shows.

EMPTY_GID=0000:0000:0000:0000:0000:0000:0000:0000

# await COMMAND...
await() {
  tries=0
  until "$@"; do
    tries=$((tries + 1))
    if [ "$tries" -gt 1000 ]; then
      echo "never became true: $*" >&2
      return 1
    fi
    sleep 0.1
  done
}

# port_reads N FILE TEXT
port_reads() {
  read -r text <"/sys/class/infiniband/rxe$1/ports/1/$2" && [ "$text" = "$3" ]
}

# gid_filled N INDEX
gid_filled() { ! port_reads "$1" "gids/$2" "$EMPTY_GID"; }

# link_local_ready N
link_local_ready() { [ -n "$(ip -6 address show dev "d$1" scope link -tentative)" ]; }

# add_interface N. The MAC address is fixed, so that GUIDs and GIDs are the same in each recording.
add_interface() {
  ip link add "d$1" address "$(printf '02:00:00:00:00:%02x' $(($1 + 1)))" up type dummy
  await link_local_ready "$1"
}

# add_bond N: as add_interface, but dN is a bond.
add_bond() {
  ip link add "d$1" up type bond mode active-backup
  ip link add "d$1-member" master "d$1" type dummy
  await link_local_ready "$1"
}

# attach_rxe N
attach_rxe() {
  rdma link add "rxe$1" type rxe netdev "d$1"
  await port_reads "$1" state "4: ACTIVE"
}

# add_device N: an active device, with a link-local GID at index 0 and 192.0.2.(N+1) at index 1.
add_device() {
  add_interface "$1"
  attach_rxe "$1"
  add_address "$1" 1 "192.0.2.$(($1 + 1))/32"
}

# add_device_without_gid N. A tunnel has no MAC address from which to derive a default GID.
add_device_without_gid() {
  ip link add "d$1" type ipip local 192.0.2.1 remote 192.0.2.2
  disable_ipv6 "d$1"
  ip link set "d$1" up
  attach_rxe "$1"
}

# add_address N INDEX ADDRESS, where INDEX is the first free entry of the GID table
add_address() {
  ip address add "$3" dev "d$1"
  await gid_filled "$1" "$2"
}

# add_tunnel N INDEX ADDRESS: a VXLAN interface on top of dN.
add_tunnel() {
  ip link add "d$1-tunnel" type vxlan id 1 dev "d$1" dstport 4789
  disable_ipv6 "d$1-tunnel"
  ip link set "d$1-tunnel" up
  ip address add "$3" dev "d$1-tunnel"
  await gid_filled "$1" "$2"
}

# add_pod N INDEX ADDRESS: the network namespace `pod`, whose own dN is on top of ours.
add_pod() {
  ip netns add pod
  ip link add "d$1-pod" link "d$1" type macvlan
  ip link set "d$1-pod" netns pod name "d$1"
  ip netns exec pod sh -ec "echo 1 >/proc/sys/net/ipv6/conf/d$1/disable_ipv6
    ip link set d$1 up; ip address add $3 dev d$1"
  await gid_filled "$1" "$2"
}

# remove_address N INDEX ADDRESS
remove_address() {
  ip address delete "$3" dev "d$1"
  await port_reads "$1" "gids/$2" "$EMPTY_GID"
}

# disable_ipv6 INTERFACE
disable_ipv6() { echo 1 >"/proc/sys/net/ipv6/conf/$1/disable_ipv6"; }

# take_down N
take_down() {
  ip link set "d$1" down
  await port_reads "$1" state "1: DOWN"
}

# hide FOLDER...: each then looks empty.
hide() {
  for folder in "$@"; do
    mount -t tmpfs -o mode=755 hidden "$folder"
  done
}

unstage() {
  while grep -q '^hidden ' /proc/mounts; do
    umount "$(grep -m 1 '^hidden ' /proc/mounts | cut -d ' ' -f 2)"
  done
  for device in /sys/class/infiniband/*; do
    [ ! -e "$device" ] || rdma link delete "${device##*/}"
  done
  for interface in /sys/class/net/d[0-9]*; do
    [ ! -e "$interface" ] || ip link delete "${interface##*/}"
  done
  [ ! -e /run/netns/pod ] || ip netns delete pod
}
