# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# In a guest: record JVMs that have passwords among their arguments, first beside
# one whose mmap_sem is taken for good, and then with a name service that hangs.

# start_java ARGUMENT...: as alice. Sets $pid.
start_java()
{
	mkfifo -m 666 /tmp/ready
	su alice -c "exec /tmp/java $*" >/tmp/ready &
	pid=$!
	read -r _ </tmp/ready
	rm /tmp/ready
}

play_names()
{
	insmod taskwhy.ko
	cp workloads/wedge /tmp/java
	mount -t ext4 -o loop disk/ext4.img /mnt
	chmod 777 /mnt
	WEDGE=/mnt/file start_java org.example.Wedged
	wedged=$pid
	unset WEDGE
	start_java -Dpassword=hunter2 -cp hunter2.jar org.example.Node --key hunter2
	healthy=$pid
	fsfreeze --freeze /mnt
	kill -USR1 "$wedged"
	usleep 300000
	cat "/proc/$wedged/cmdline" >out/wedged-cmdline &
	taskwhy record -d 0.1 -o out/wedged.tw
	rmmod taskwhy
	# Without the module nothing warns of the wedge, so the child that reads runs into it.
	taskwhy record -d 0.1 -o out/wedged-procfs.tw
	cp out/wedged-cmdline out/wedged-before-thaw
	fsfreeze --unfreeze /mnt
	wait $!
	kill "$wedged"

	mv /etc/passwd /etc/passwd.saved
	mkfifo /etc/passwd
	taskwhy record -d 0.1 -o out/nameless.tw
	mv /etc/passwd.saved /etc/passwd
	kill "$healthy"
	wait
}
