# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh disable=SC2034,SC2154
# Idle clients keep their connections, and with them every worker of a server. In the
# control the server closes each after its reply.
needs='icount=2 costly'

# talk TAKE SECONDS PORT ROLE
talk()
{
	start webd prefork "$4" "$3"
	start portal prefork browse "$3"
	start appd prefork call "$3"
	sleep 2
	observe "$2" "$1"
}

provoke()
{
	talk control 2 8080 serve
	killall -KILL appd portal webd
	talk main 5 8081 keep
}

judge()
{
	report main -p "$appd"
	expect_victim appd "$appd"
	expect_culprit webd
	expect summary 'waited to be accepted' 'idle clients'
	advises keep-alive 'More workers .* takes memory'

	report control
	expect_no_finding
}
