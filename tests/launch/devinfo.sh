#!/bin/sh
# A stand-in for ibv_devinfo on a node whose $NODE ends in its number, with $RAILS InfiniBand ports.

rail=0
while [ "$rail" -lt "${RAILS:-1}" ]; do
  printf 'hca_id:\tmlx5_%d\n\ttransport:\tInfiniBand (0)\n\tphys_port_cnt:\t1\n\t\tport:\t1\n' "$rail"
  printf '\t\t\t%s:\t%s\n' state "${STATE:-PORT_ACTIVE (4)}" active_mtu '4096 (5)' \
    link_layer InfiniBand active_width '4X (2)' active_speed '50.0 Gbps (64)'
  printf '\t\t\tGID[  0]:\tfe80:0000:0000:0000:0c42:a103:%04d:%04d\n' "$rail" "${GUID:-${NODE##*[!0-9]}}"
  rail=$((rail + 1))
done
