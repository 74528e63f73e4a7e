/* SPDX-License-Identifier: GPL-2.0 */
/* Every threshold of the diagnosis, but for those that a row of the table sets. */
#ifndef TASKWHY_THRESHOLDS_H
#define TASKWHY_THRESHOLDS_H

#define MAX_FINDINGS		10
#define MAX_OBSERVATIONS	5

/* What takes this share of a whole is what it mostly, or nearly all, is. */
#define MOSTLY_PERCENT		50
#define NEARLY_ALL_PERCENT	80
/* A part is worth a word from this share. */
#define MENTION_PERCENT		10

/* A loss counts from this share of its victims' time, */
#define LOSS_PERCENT		10
/* if it comes to this much of the window, on a CPU for a known cause or else, */
#define KNOWN_FLOOR_PERCENT	5
#define FLOOR_PERCENT		10
/* and to this much time, likewise. */
#define KNOWN_FLOOR_NS		(50 * NSEC_PER_MSEC)
#define FLOOR_NS		(100 * NSEC_PER_MSEC)
/* One wait of this length counts by itself; in state D, this long is a hang. */
#define STALL_NS		NSEC_PER_SEC
#define HUNG_NS			(10 * NSEC_PER_SEC)
/* An observation takes this share of the window, and of the working time. */
#define OBSERVED_PERCENT	25

/* Labels. A row sees an errno from this share of the calls, and EAGAIN from this. */
#define ERRNO_PERCENT		10
#define EAGAIN_PERCENT		80
/* A sample stands for no more than this many times its own period. */
#define SAMPLE_STRETCH		3
/* A function is named from this many samples, and this share of them. */
#define PROFILE_SAMPLES		10
#define PROFILE_PERCENT		33

/* System time with no known cause is a problem from this share of the CPU time, */
#define SYSTEM_PERCENT		30
/* in a job, which starts processes, or when calls are not timed, from these. */
#define JOB_SYSTEM_PERCENT	50
#define UNTIMED_SYSTEM_PERCENT	66
/* Reads or writes on files and pipes are too small below this time, at this rate. */
#define TINY_CALL_NS		(10 * NSEC_PER_USEC)
#define TINY_CALLS_PER_SECOND	20000
/* Where their size is known: up to this size, or this on a socket, at this rate. */
#define SMALL_CALL_BYTES	256
#define SMALL_MESSAGE_BYTES	16
#define SMALL_CALLS_PER_SECOND	5000
/* From this size, larger calls would gain little. */
#define LARGE_CALL_BYTES	32768
/* Interrupts are a problem from this share, or from this in a task's own traffic. */
#define INTERRUPT_PERCENT	15
#define OWN_TRAFFIC_PERCENT	66
/* A kernel thread counts from this share of the window. */
#define KTHREAD_PERCENT		25
/* A process that starts this many threads a second has no pool. */
#define CHURN_PER_SECOND	100

/* A request keeps a disk about as long as this many more bytes do. */
#define REQUEST_BYTES		(128 * 1024)
/* A disk that moves less than this, with its requests so counted, has no heavy user. */
#define HEAVY_BYTES_PER_SECOND	(512 * 1024)
/* One that moves this much for a single writer does the work of a bulk copy. */
#define BULK_BYTES_PER_SECOND	(2 * 1024 * 1024)
/* A wait was not at the disk if all its requests took less than this share of it. */
#define AT_DISK_PERCENT		25
/* Waits for a disk are slow from this length; replies from these, */
#define SLOW_DISK_NS		(20 * NSEC_PER_MSEC)
#define SLOW_REPLY_NS		(100 * NSEC_PER_MSEC)
/* or from this if the server sleeps on a timer meanwhile. */
#define SLEPT_REPLY_NS		(40 * NSEC_PER_MSEC)
/* Replies that another client's work holds up are slow from this length, */
#define CROWDED_REPLY_NS	(20 * NSEC_PER_MSEC)
/* if the server works this many times as long for that one. */
#define HEAVY_CLIENT_FACTOR	4
/* TCP resends a lost packet after no less than this. */
#define RESEND_NS		(200 * NSEC_PER_MSEC)
/* A wait is a series of doubling timeouts if its length agrees this well. */
#define BACKOFF_PERCENT		95
/* The kernel times that, and the ages of a connection, in ticks. */
#define TICK_SLACK_NS		(5 * NSEC_PER_MSEC)
/* The node must resend this much of the share of segments that the waits need. */
#define RESEND_SHARE_PERCENT	25
/* It delays an ACK by 40 ms and up to a tick. So many such waits are no chance. */
#define DELAYED_ACK_LEAST_NS	(38 * NSEC_PER_MSEC)
#define DELAYED_ACK_MOST_NS	(48 * NSEC_PER_MSEC)
#define DELAYED_ACKS		10
/* It takes this many waits to see that both ends of a connection keep one pace. */
#define TRANSIT_WAITS		4
/* A window or a send buffer limits a stream from this round trip. */
#define WINDOW_RTT_NS		NSEC_PER_MSEC
/* With more than this in flight, TCP may hold data back for the device's queue. */
#define SMALL_FLIGHT_BYTES	(128 * 1024)
/* Dropped datagrams count from this share of those sent to the node, and this rate. */
#define DROPPED_PERCENT		1
#define DROPPED_PER_SECOND	5
/* The table of tracked connections is full from this share: entries also expire. */
#define TRACKED_FULL_PERCENT	99
/* Polls that time out sooner than this are the parts of one wait. */
#define POLL_TICK_NS		(260 * NSEC_PER_MSEC)
/* A limit on I/O is reached from this share, and holds back what stays under this. */
#define IO_LIMIT_PERCENT	70
#define IO_OVER_LIMIT_PERCENT	200
/* So many sleeps of a server, and this share of its client's waits, are no housekeeping. */
#define MATCHED_WAITS		10
#define MATCHED_PERCENT		70
/* An ACK may wake a reader too, so one read sleeps up to this many times. */
#define SLEEPS_PER_READ		4
/* A program crowds a disk with this many reads at once, and times another's number. */
#define CROWDING_READS		2
#define CROWDING_FACTOR		3
/* Memory is short below this share free or cached; its largest user counts from this. */
#define SHORT_MEMORY_PERCENT	20
#define LARGE_MEMORY_PERCENT	25
/* A major fault costs so much more than a minor one that this share may be most of the time. */
#define MAJOR_FAULT_PERCENT	10
/* From so many major faults, this much read for each fault is 8 times what one can map. */
#define READ_AROUND_FAULTS	10
#define READ_AROUND_BYTES	(512 * 1024)
/* If this many threads wait long for replies at once, it is no long poll. */
#define STUCK_THREADS		2
/* A mutex is a problem from this share of the window, summed over its waiters. */
#define MUTEX_PERCENT		50
/* A younger request is not matched with one that a proxy has made in turn. */
#define RELAYED_NS		(20 * NSEC_PER_MSEC)
/* Links of a chain, and losses whose chains are followed. */
#define MAX_LINKS		32
#define MAX_CHAINS		100

/* A server forks for a snapshot if each fork takes this long; that counts from this share. */
#define SNAPSHOT_FORK_NS	(5 * NSEC_PER_MSEC)
#define SNAPSHOT_PERCENT	2

/* A program comes and goes if this many of its processes began. */
#define PASSING_PROCESSES	4
/* A process is short-lived below this CPU time, and a storm from this rate. */
#define SHORT_LIVED_NS		(50 * NSEC_PER_MSEC)
#define STORM_PER_SECOND	10
#define STORM_PROCESSES		20
/* A storm is a problem if the kernel, which starts and ends them, has this share. */
#define STORM_KERNEL_PERCENT	20
/* A program serves or asks others if it makes this many socket calls a second. */
#define TRAFFIC_PER_SECOND	10
/* A call on a socket seldom takes more CPU time than this. */
#define SLOW_SOCKET_CALL_NS	(100 * NSEC_PER_USEC)
/* Fewer calls than this, in a part of the window, tell no rate. */
#define RATE_CALLS		10

/* Time in the queue counts if one thread wanted a CPU for this much of the window. */
#define BUSY_PERCENT		10
/* Other work is to blame from this share of the time in the queue. */
#define STRANGER_PERCENT	25
/* The rest is worth an observation from this share of the time that it wanted a CPU. */
#define QUEUE_OBSERVED_PERCENT	40
/* The CPUs are full from this share. */
#define FULL_PERCENT		90
/* A wait behind its own work is then a problem from this share; in a job; in a server. */
#define OWN_QUEUE_PERCENT	55
#define JOB_QUEUE_PERCENT	70
#define SERVER_QUEUE_PERCENT	90
/* It is only a symptom if another finding has this share of the CPU time. */
#define SYMPTOM_PERCENT		20
/* Work is piled up or crowded out if this much of its wait is behind itself. */
#define OWN_PART_PERCENT	66
/* With CPUs to spare, that wait counts from this share. */
#define PILE_UP_PERCENT		25
/* A CPU is spare if it did less than this share of the busiest one's work, */
#define SPARE_CPU_PERCENT	25
/* or than this, if the job is known to be kept off some CPUs. */
#define BARRED_CPU_PERCENT	66
/* A thread still in the queue after this long waits for whoever runs there. */
#define STARVED_NS		(100 * NSEC_PER_MSEC)
/* Waits for an idle CPU to wake are a problem from this share of the window. */
#define WAKEUP_PERCENT		25
/* Without the module, the wait in the queue that a preemption may hide. */
#define UNSEEN_QUEUE_NS		(10 * NSEC_PER_MSEC)

/* A futex storm: its share of the CPU time, sleeps a second and a thread, threads. */
#define FUTEX_PERCENT		25
#define FUTEX_PER_SECOND	200
#define FUTEX_PER_THREAD	5
#define FUTEX_THREADS		4
/* Threads take turns if this many wait on average, */
#define TURN_WAITERS		2
/* and those at work come to this share of one thread, and on a CPU to no more than this. */
#define TURN_LEAST_PERCENT	85
#define TURN_MOST_PERCENT	115
/* Spinning is a problem from this share of the CPU time. */
#define SPIN_PERCENT		20
/* A lock that no futex stands for shows only if it changed hands this often. */
#define HANDOVERS		5

/* A thread is left waiting for the dead from this long, and this many times its usual wait. */
#define BEREAVED_NS		(500 * NSEC_PER_MSEC)
#define BEREAVED_FACTOR		2
/* One that was ended on purpose must have ended this many of those waits. */
#define BEREAVED_WAITS		3

/* An NFS request moves bulk data from this size, and is slow from this time. */
#define NFS_BULK_BYTES		32768
#define NFS_SLOW_NS		(10 * NSEC_PER_MSEC)

/* A process grows from this share of the node's memory within the window, */
#define GROWTH_PERCENT		1
/* if the memory, or a JVM's heap, would be full within this time. */
#define FULL_WITHIN_NS		(7 * 86400 * NSEC_PER_SEC)
/* Readings that it takes to tell a trend from a start or from chance. */
#define GROWTH_POINTS		4
/* In a shorter window, any program that fills a buffer seems to leak. */
#define GROWTH_WINDOW_NS	(3 * NSEC_PER_SEC)
/* Shares of a JVM's old generation. From "full" on, survivors stay in the young one. */
#define HEAP_NEARLY_FULL_PERCENT 80
#define HEAP_FULL_PERCENT	99
/* A rise below this may be dead space that a collector has not compacted. */
#define HEAP_GROWTH_PERCENT	3
/* A fall of this much shows that the old generation was collected. */
#define HEAP_FALL_PERCENT	5
/* A trend is judged by the lowest size in each of this many parts. */
#define HEAP_PARTS		4
/* Readings that must show threads waiting for ZGC. */
#define STALL_READINGS		2
/* The kernel may be why its pauses are long from this share of its time. */
#define JVM_KERNEL_PERCENT	30
/* Threads that a thread dump must show blocked on monitors of one class. */
#define MONITOR_THREADS		2
/* Looks into a JVM that must show a lock's queue; and that tell who mostly held it. */
#define JAVA_LOCK_LOOKS		3
#define JAVA_HOLDER_LOOKS	10
/* Of the window, the time that threads must have spent in that queue. */
#define JAVA_LOCK_FLOOR_PERCENT	25

#endif
