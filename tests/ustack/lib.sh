# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh disable=SC2154
# What the checks of user stacks share. They judge the recordings in $out.
. "$top/tests/vm/lib.sh"
. "$top/tests/lib/ktap.sh"
taskwhy=$build/reporter/host/taskwhy

# compile TARGET NAME ARGUMENT...: subject.c as $files/NAME.
compile()
{
	target=$1 name=$2
	shift 2
	quietly "$top/tests/vm/cc" "$target" -O2 -fomit-frame-pointer -Wall -Wextra -Werror \
		-pthread -o "$files/$name" "$top/tests/ustack/subject.c" "$@"
}

# share RECORDING OPTION PATTERN LEAST [MOST]: the percentage of the folded time
# whose path matches. With -c that is of the user time.
share()
{
	"$taskwhy" stacks "$2" "$out/$1.tw" | awk -v pattern="$3" -v least="$4" -v most="${5:-100}" \
		-v option="$2" '
		option == "-c" && pattern !~ /syscall/ && !/^[^;]*;user[; ]/ { next }
		{ us = $NF; all += us; print; sub(/ [0-9]+$/, "") }
		$0 ~ pattern { part += us }
		END {
			got = all ? 100 * part / all : -1
			printf "%s: %.1f%%, and must be %s%% to %s%%\n", pattern, got, least, most
			exit !(got >= least && got <= most)
		}'
}

# holds RECORDING EXPRESSION: of the report, in which $first is its first answer.
holds()
{
	"$taskwhy" report "$out/$1.tw"
	"$taskwhy" report --json "$out/$1.tw" |
		jq -e "(.findings + .observations)[0] as \$first | $2" >/dev/null || fail "not so: $2"
}

# answers RECORDING ID PATTERN: the first answer's id, and a regex for its summary.
answers()
{
	holds "$1" "\$first.id == \"$2\" and (\$first.summary | test(\"$3\"))"
}
