import { shellQuote } from "../quote.ts";
import { LOAD_PROFILE } from "./profile.ts";

/** What the first `dd` of `rbs_collect` can take before the cap applies. */
export const FIRST_STAGE_BYTES = 16 * 65536;

/** Kills whatever has `$rbs_tag` set to a value that starts with $1, until nothing has: it may be forking. */
export const KILL_TAGGED: string = `
rbs_tagged() {
  if [ -d /proc/self ]; then
    for rbs_path in $(grep -sl "$rbs_tag=$1" /proc/[0-9]*/environ); do
      rbs_path=\${rbs_path#/proc/}
      echo \${rbs_path%/*}
    done
  else
    ps axeww -o pid= -o command= | while read -r rbs_pid rbs_words; do
      case $rbs_words in *" $rbs_tag=$1"*) echo $rbs_pid ;; esac
    done
  fi
}
rbs_kill_tagged() {
  for _ in 1 2 3 4 5 6 7 8 9 10; do
    rbs_found=$(rbs_tagged "$1")
    [ -n "$rbs_found" ] || break
    for rbs_pid in $rbs_found; do kill -9 -$rbs_pid $rbs_pid 2>/dev/null; done
  done
  return 0
}
`;

/**
 * The functions that the control shell learns at its start, in POSIX sh (dash, BusyBox, bash).
 * Descriptor 4 carries events: lines of "CALL KIND VALUE", short enough to be written atomically.
 */
export function prelude(scratch: string, tagName: string): string {
  return `
rbs_dir=${shellQuote(scratch)}
rbs_tag=${tagName}
exec 4>&2
rbs_shell=$(command -v bash || command -v sh)
rbs_setsid=$(command -v setsid)
rbs_perl=$(command -v perl)
# A background job ignores SIGINT, as would all that it starts. Only GNU env can undo that.
rbs_env=$(env --default-signal=INT true 2>/dev/null && command -v env)

rbs_missing() {
  for rbs_name in base64 cat dd grep head mkdir mkfifo rm tail tee wc; do
    command -v $rbs_name >/dev/null || echo $rbs_name
  done
  [ -n "$rbs_setsid$rbs_perl" ] || echo setsid
}

# Gives this process call $1's tag. rbs_enter sets its folder and variables.
rbs_join() {
  export "$rbs_tag=$1_"
  # Short of memory, the kernel then kills a command and not this shell.
  { echo 1000 >/proc/self/oom_score_adj; } 2>/dev/null
  rbs_enter || exit 1
}

# Becomes call $1's script, in a session of its own.
rbs_become() {
  rbs_join $1
  set -- "$rbs_shell" "$rbs_dir/$1.sh"
  if [ -n "$rbs_setsid" ]; then set -- "$rbs_setsid" "$@"
  else set -- "$rbs_perl" -MPOSIX -e 'setsid; $SIG{INT} = $SIG{QUIT} = "DEFAULT"; exec @ARGV' "$@"
  fi
  [ -z "$rbs_env" ] || set -- "$rbs_env" --default-signal=INT,QUIT "$@"
  exec "$@"
}

# Runs call $1's script in this copy of the shell. A new shell would have reset IFS.
rbs_interpret() {
  rbs_join $1
  unset IFS
  . "$rbs_dir/$1.sh"
}

rbs_supervise() {
  \${2:-rbs_become} $1 <&5 3>&- 4>&- 5<&- &
  echo "$1 pid $!" >&4
  wait $! 2>/dev/null
  echo "$1 exit $?" >&4
}

# Call $1's stream $2 goes to a file capped at $3 bytes, and its last $4 bytes to another.
# One dd is enough for most commands; tee, which outlives a full file, takes over from it.
rbs_collect() {
  rbs_file=$rbs_dir/$1.$2 rbs_reads=16 rbs_first= rbs_rest=0
  LC_ALL=C dd bs=65536 count=16 >"$rbs_file" 2>"$rbs_file.count"
  # The report may begin with a warning, and some builds of BusyBox leave out the bytes.
  while read -r rbs_number rbs_words; do
    case $rbs_words in
      "records in") rbs_reads=$(($rbs_number)) ;;
      byte*) rbs_first=$rbs_number ;;
    esac
  done <"$rbs_file.count"
  [ -n "$rbs_first" ] || rbs_first=$(wc -c <"$rbs_file")
  [ $rbs_reads -lt 16 ] || rbs_rest=$(rbs_collect_rest "$@" 6>&1 | wc -c)
  echo "$1 $2 $(($rbs_first + $rbs_rest))" >&4
}
rbs_collect_rest() {
  (trap '' XFSZ; ulimit -f $(($3 / 512)); export "$rbs_tag=$1tee_"; exec tee -a "$rbs_file" /dev/fd/6) |
    tail -c $4 >"$rbs_file.tail"
}

# Arguments: call, stdin, cap, tail.
rbs_run_merged() {
  rbs_supervise $1 5<"$2" 2>&1 | rbs_collect $1 out $3 $4
}
rbs_run_split() {
  { rbs_supervise $1 5<"$2" 2>&1 >&3 | rbs_collect $1 err $3 $4 >/dev/null 3>&-; } 3>&1 |
    rbs_collect $1 out $3 $4
}
rbs_run_plain() {
  rbs_file=$rbs_dir/$1.err
  { rbs_supervise $1 rbs_interpret 5<"$2" 2>"$rbs_file"
    if [ -s "$rbs_file" ]; then echo "$1 err" $(wc -c <"$rbs_file"); else echo "$1 err 0"; fi >&4
  } | rbs_collect $1 out $3 $4
}

rbs_forward() {
  while rbs_lines=$(dd bs=49152 count=1 | base64) && [ -n "$rbs_lines" ]; do
    for rbs_line in $rbs_lines; do echo "$1 data $rbs_line"; done >&4
  done
  echo "$1 out 0" >&4
}
rbs_run_piped() {
  { rbs_supervise $1 5<>"$rbs_dir/$1.fifo" 2>&1 >&3 | rbs_collect $1 err $2 $3 >/dev/null 3>&-; } 3>&1 |
    rbs_forward $1
}
# The script writes its own events.
rbs_run_streamed() {
  rbs_supervise $1 5<>"$rbs_dir/$1.fifo" >&4
}

${KILL_TAGGED}
${LOAD_PROFILE}
# Prints the file $1: all of it, or at most $3 bytes from offset $2. Never opens what could block.
rbs_read() {
  [ -e "$1" ] || return 2
  [ ! -d "$1" ] || { echo "it is a folder"; return 1; }
  [ -f "$1" ] || { echo "it is not a regular file"; return 1; }
  [ -r "$1" ] || { echo "Permission denied"; return 1; }
  [ $# -gt 1 ] || { base64 <"$1"; return; }
  if [ $2 = 0 ]; then head -c $3 <"$1"; else tail -c +$(($2 + 1)) <"$1" | head -c $3; fi 2>/dev/null | base64
}

# Makes way for the file $1 in the folder $2.
rbs_prepare() {
  [ ! -d "$1" ] || { echo "it is a folder"; return 1; }
  [ -f "$1" ] || [ ! -e "$1" ] || { echo "it is not a regular file"; return 1; }
  [ -d "$2" ] || mkdir -p "$2"
}

rbs_stat() {
  if [ -d "$1" ]; then echo directory
  elif [ -f "$1" ]; then echo file; wc -c 2>/dev/null <"$1"
  elif [ -e "$1" ]; then echo other
  fi
  return 0
}
`;
}
