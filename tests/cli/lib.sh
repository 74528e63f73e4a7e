# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# Helpers for the cases, each of which runs under "set -e" in its own folder.
# Source tests/lib/ktap.sh first.

# shellcheck disable=SC2034
ms=1000000

# try COMMAND...: leaves the files stdout and stderr, and $status.
try()
{
	status=0
	"$@" >stdout 2>stderr || status=$?
}

exits()
{
	wanted=$1
	shift
	try "$@"
	[ $status = "$wanted" ] ||
		fail "'$*' gave status $status, not $wanted: $(cat stderr)"
}

has()
{
	grep -qE -- "$2" "$1" || fail "no '$2' in: $(cat "$1")"
}

lacks()
{
	! grep -qE -- "$2" "$1" || fail "'$2' is in: $(cat "$1")"
}

# refuses PATTERN COMMAND...: one line on stderr, and nothing else.
refuses()
{
	pattern=$1
	shift
	try "$@"
	[ $status != 0 ] || fail "'$*' succeeded"
	has stderr "^taskwhy: .*$pattern"
	[ "$(cat stdout stderr | wc -l)" = 1 ] || fail "'$*' said more than a line"
}

fits()
{
	lacks "$1" "^.{101}"
	lacks "$1" "$(printf '[\033\r]')"
}

# json FILE: the report that value, is and between then read.
json()
{
	awk -f ../cli/flatten.awk "$1" >flat
}

value()
{
	awk -v key="$1" '$1 == key { print substr($0, length(key) + 2) }' flat
}

is()
{
	[ "$(value "$1")" = "$2" ] || fail "$1 is '$(value "$1")', not '$2'"
}

between()
{
	got=$(value "$1")
	if [ "${got:--1}" -lt "$2" ] || [ "$got" -gt "$3" ]; then
		fail "$1 is '$got', not from $2 to $3"
	fi
}

# The sum of the values whose paths match.
sum()
{
	total=0
	# shellcheck disable=SC2013
	for part in $(grep -E "^$1 " flat | cut -d ' ' -f 2); do
		total=$((total + part))
	done
	echo $total
}

# Runs until the case ends; its pid is in $!.
background()
{
	"$@" >/dev/null 2>&1 &
	echo $! >>../started
}

await()
{
	until "$@"; do
		sleep 0.05
	done
}

is_running()
{
	[ "$(cat "/proc/$1/comm" 2>/dev/null || cut -d ' ' -f 2 "/proc/$1/stat" |
	     tr -d '()')" = "$2" ]
}

load()
{
	insmod ../taskwhy.ko "$@"
}

# timed 0|1: whether the module times calls now.
timed()
{
	grep -Eq "^ *syscalls +$1\$" /proc/taskwhy/status || fail "syscalls is not $1"
}

# The report's words on one line, as the text is wrapped.
says()
{
	tr -s '\n ' ' ' <"$1" >words
	has words "$2"
}

in_directory()
{
	mkdir -m 777 "$1"
	cd "$1" || exit
	"case_$1"
}

# run_cases [NAME]...: by default, each function case_NAME of the script.
run_cases()
{
	# shellcheck disable=SC2046
	[ $# -gt 0 ] || set -- $(sed -n 's/^case_\(.*\)()$/\1/p' "$0")
	ktap_begin
	for name; do
		: >started
		ktap_test "$name" in_directory "$name"
		# shellcheck disable=SC2046
		kill -9 $(cat started) 2>/dev/null
		rmmod taskwhy 2>/dev/null
	done
	ktap_end
}
