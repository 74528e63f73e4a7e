# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2207
# Completion for taskwhy. It works in RHEL 6's bash 4.1, and does not need the
# bash-completion package. Commands and options are taken from --help, so that
# they are those of the program that is being typed. Where nothing is offered,
# bash completes a file name.

# Print a line for each name of each option: the name, and its kind of value.
_taskwhy_options()
{
	"$1" "$2" --help 2>/dev/null | sed -rn '
		s/^  (-[a-z]), (--[a-z-]+)( [A-Z]+)?.*/\1\3\n\2\3/p
		s/^      (--[a-z-]+)( [A-Z]+)?.*/\1\2/p'
	echo --help
}

_taskwhy_commands()
{
	"$1" --help 2>/dev/null | sed -rn 's/^  ([a-z]+) .*/\1/p'
}

_taskwhy_offer()
{
	COMPREPLY=($(compgen -W "$1" -- "$current"))
}

_taskwhy()
{
	local program=${COMP_WORDS[0]/#\~\//$HOME/} command=report i=1
	local current=${COMP_WORDS[COMP_CWORD]} options word value='' operands=''
	local pids

	COMPREPLY=()
	if [[ $COMP_CWORD == 1 && $current != -* || ${COMP_WORDS[1]} == help ]]; then
		_taskwhy_offer "$(_taskwhy_commands "$program")"
		return
	fi
	[[ ${COMP_WORDS[1]} == -* ]] || command=${COMP_WORDS[i++]}
	options=$(_taskwhy_options "$program" "$command")
	[[ $COMP_CWORD != 1 ]] || options+=$'\n--version'

	# Bash splits --from=03:10 at both signs.
	for (( ; i < COMP_CWORD; i++)); do
		word=${COMP_WORDS[i]}
		if [[ $word == : ]]; then
			value=TIME
		elif [[ $word == = ]]; then
			continue
		elif [[ $value ]]; then
			value=
		elif [[ $word == -- && ! $operands ]]; then
			operands=next
		elif [[ $word == -* && ! $operands ]]; then
			value=$(awk -v name="$word" '$1 == name { print $2 }' <<<"$options")
		elif [[ $command == run || $command == record ]]; then
			return
		fi
	done
	[[ $current != = ]] || current=

	if [[ $value == PID ]]; then
		pids=(/proc/[0-9]*)
		_taskwhy_offer "${pids[*]#/proc/}"
	elif [[ $value == KEY ]]; then
		_taskwhy_offer 'cgroup comm user'
	elif [[ $value == USER ]]; then
		COMPREPLY=($(compgen -u -- "$current"))
	elif [[ $value ]]; then
		[[ $value == FILE ]] || compopt +o default 2>/dev/null
	elif [[ $current == -* && ! $operands ]]; then
		_taskwhy_offer "$(cut -d ' ' -f 1 <<<"$options")"
	elif [[ ($command == run || $command == record) && $current != */* ]]; then
		COMPREPLY=($(compgen -c -- "$current"))
	fi
	return 0
}

complete -o default -F _taskwhy taskwhy
