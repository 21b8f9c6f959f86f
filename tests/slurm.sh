#!/usr/bin/env bash
# Starts a one-node Slurm on loopback, renders a job array on it while killing one task, and compares the
# result with one plain run. Takes the program.
set -euo pipefail
tarn=$1
PATH=$PATH:/usr/sbin
if ! hash slurmctld slurmd munged sbatch 2>/dev/null; then
  echo "Slurm is not installed"
  exit 77
fi

work=$(mktemp -d)
daemons=()
finish() {
  local status=$?
  if ((status != 0)); then tail -n 20 "$work"/*.log "$work"/farm*/*.log || true; fi
  if ((${#daemons[@]} > 0)); then
    if ((status != 0)); then timeout 5 scancel --name=tarn || true; fi
    kill -KILL "${daemons[@]}" || true
    wait 2>/dev/null
  fi
  rm -rf "$work"
}
trap finish EXIT
cd "$work"

await() {
  for _ in {1..1200}; do
    if "$@"; then return; fi
    sleep 0.1
  done
  echo "gave up waiting for: $*"
  return 1
}

# Below the ports that the system hands out, and not in use.
port=$((20000 + RANDOM % 10000))
while grep -qE ":($(printf '%04X|%04X' $port $((port + 1)))) " /proc/net/tcp; do port=$((port + 2)); done

mkdir state spool
export SLURM_CONF=$work/slurm.conf
cat >slurm.conf <<END
ClusterName=tarn
SlurmctldHost=$(hostname -s)(127.0.0.1)
SlurmctldPort=$port
SlurmdPort=$((port + 1))
CommunicationParameters=NoInAddrAny,NoCtldInAddrAny
SlurmUser=$(id -un)
SlurmdUser=$(id -un)
AuthInfo=socket=$work/munge.socket
StateSaveLocation=$work/state
SlurmdSpoolDir=$work/spool
SlurmctldPidFile=$work/slurmctld.pid
SlurmdPidFile=$work/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
MailProg=/bin/true
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_interval=1
SlurmdParameters=config_overrides
NodeName=node NodeAddr=127.0.0.1 CPUs=3
PartitionName=all Nodes=node Default=YES
END

(umask 077 && head -c 128 /dev/urandom >munge.key)
munged --foreground --force --key-file="$work/munge.key" --socket="$work/munge.socket" \
  --pid-file="$work/munged.pid" --seed-file="$work/munged.seed" &>munged.log &
daemons+=($!)
await test -S munge.socket
slurmctld -D &>slurmctld.log &
daemons+=($!)
await grep -q "Running as primary" slurmctld.log
slurmd -D -N node &>slurmd.log &
daemons+=($!)

# The names must reach each task as text.
scene="it's a \$(pond).toml"
farm="farm 100%a"
cat >"$scene" <<END
time.frames = 60
render = { size = [64, 36], samples = 8 }
water.resolution = [32, 32]
ripple = { resolution = [64, 64], rain = { rate = 20 } }
END
options=("$scene" --set "ripple.boundary='wrap'" --threads 1 --quiet)
job=$("$tarn" render "${options[@]}" -o "$farm" --slurm 3 --sbatch=--time=5 --checkpoints saves --checkpoint-every 10)

# Task 1 makes frames 2, 5, 8 and so on. It is killed as the system would for want of memory.
until [[ -e $farm/beauty.0005.png ]] || ((SECONDS > 120)); do sleep 0.01; done
kill -KILL "$(pgrep -f -- "--shard 1/3 .*--output=$farm" | while read -r id; do
  if [[ /proc/$id/cwd -ef $work ]]; then echo "$id"; fi
done)"
first=$(stat -c %i "$farm/beauty.0002.png")
test ! -e "$farm/beauty.0059.png"

# Slurm holds a requeued task back for two minutes, unless told not to.
is_requeued() { [[ $(squeue -h -j "${job}_1" -o %r) == BeginTime ]]; }
await is_requeued
"$tarn" render "${options[@]}" -o plain
sleep 1 # It refuses to start a task within the second in which that was stopped.
scontrol update JobId="${job}_1" StartTime=now
is_done() { [[ -z $(squeue -h) ]]; }
await is_done

scontrol show job "${job}_1" >task.log
grep -q "Restarts=1" task.log
test "$(scontrol show job "$job" | grep -c JobState=COMPLETED)" = 3
test "$(stat -c %i "$farm/beauty.0002.png")" = "$first"
test -e "$farm/slurm-${job}_1.log"
diff -r --exclude='slurm-*.log' plain "$farm"
