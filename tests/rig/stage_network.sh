# shellcheck shell=sh
# Functions that wire one of two guests, after those of stage.sh. Cable N joins the interfaces ethN
# of both guests.

# configure INTERFACE ADDRESS...: brings it up. IPv6 is on only if an address needs it, or if the
# word link-local stands for one.
configure() {
  interface=$1
  shift
  case "$*" in
    *:* | *link-local*) echo 0 >"/proc/sys/net/ipv6/conf/$interface/disable_ipv6" ;;
  esac
  ip link set "$interface" up
  for address in "$@"; do
    case $address in
      link-local) await has_link_local "$interface" ;;
      *) ip address add "$address" dev "$interface" ;;
    esac
  done
}

# has_link_local INTERFACE
has_link_local() { [ -n "$(ip -6 address show dev "$1" scope link -tentative)" ]; }

# vlan CABLE ID ADDRESS...: comes before the adapter on that cable.
vlan() {
  ip link set "eth$1" up
  ip link add "eth$1.$2" link "eth$1" type vlan id "$2"
  tagged=eth$1.$2
  shift 2
  configure "$tagged" "$@"
}

# adapter N CABLE ADDRESS...: the device rxeN. Its GID table is complete as soon as it exists, with
# the link-local GID at index 0.
adapter() {
  number=$1
  cable=eth$2
  shift 2
  configure "$cable" "$@"
  rdma link add "rxe$number" type rxe netdev "$cable"
  await port_reads "$number" state "4: ACTIVE"
}

# unplug N CABLE
unplug() {
  ip link set "eth$2" down
  await port_reads "$1" state "1: DOWN"
}

# router INNER OUTER [MTU]: puts a router between this guest and cable 0, with those addresses on
# its two sides. The guest reaches it through eth9, which stands for cable 9.
router() {
  ip netns add router
  ip link add eth9 type veth peer name inner netns router
  ip link set eth0 netns router
  ip netns exec router sh -ec "echo 1 >/proc/sys/net/ipv4/ip_forward
    ip address add $1 dev inner; ip link set inner up
    ip address add $2 dev eth0; ip link set eth0 up mtu ${3:-1500}"
}

# drop_roce CABLE: a firewall that lets everything in but RoCE's UDP port.
drop_roce() {
  /usr/sbin/tc qdisc add dev "eth$1" ingress
  /usr/sbin/tc filter add dev "eth$1" ingress protocol ip u32 \
    match ip protocol 17 0xff match ip dport 4791 0xffff action drop
}

# Also prepares a fresh guest. Loose reverse-path filtering is systemd's setting.
unwire() {
  for device in /sys/class/infiniband/*; do
    [ ! -e "$device" ] || rdma link delete "${device##*/}"
  done
  if [ -e /run/netns/router ]; then
    ip -n router link set eth0 netns 1
    ip link delete eth9
    ip netns delete router
  fi
  for path in /sys/class/net/eth*; do
    case $path in
      *.*) echo "link delete ${path##*/}" ;;
      *) printf 'link set %s down mtu 1500\naddress flush dev %s\n' "${path##*/}" "${path##*/}" ;;
    esac
  done | ip -batch -
  ip address flush dev lo scope global
  printf 'qdisc delete dev eth%s ingress\n' 0 1 2 | /usr/sbin/tc -force -batch - 2>/dev/null || true
  echo 2 >/proc/sys/net/ipv4/conf/all/rp_filter
  for path in /proc/sys/net/ipv6/conf/default /proc/sys/net/ipv6/conf/eth*; do
    disable_ipv6 "${path##*/}"
    echo 0 >"$path/accept_dad"
  done
}
