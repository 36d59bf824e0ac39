#!/bin/sh
# A stand-in for ib-detect-traffic between nodes; src/traffic/between_nodes.h gives the dialogue.
#
#   NODE       this node's name
#   DEAD       ports, as NODE:DEVICE, that no write leaves or reaches
#   STARTS     a file that gets a line for each start
#   BEFORE     a command that runs before each step, with $step set to open, connect or send

own=$NODE:$1
exec <"/dev/fd/$5"
echo "$own" >>"${STARTS:-/dev/null}"

# shellcheck disable=SC2034  # $BEFORE reads it
begin() { step=$1; eval "${BEFORE:-}"; }
is_dead() { case " ${DEAD:-} " in *" $1 "*) return 0 ;; esac; return 1; }

begin open
i=0
while [ $((i += 1)) -le "$4" ]; do echo "$own"; done

partners=
i=0
while [ $((i += 1)) -le "$4" ]; do
  read -r card || exit 0
  partners="$partners ${card:-none}"
done
begin connect
for card in $partners; do echo ok; done

read -r _ || exit 0
begin send
for card in $partners; do
  if [ "$card" = none ] || is_dead "$own" || is_dead "$card"; then
    echo "failed: RDMA write: transport retry counter exceeded"
  else
    echo ok
  fi
done
read -r _
