/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Putting a loss into words and fields. "Because" is said only of what was
 * measured, and "probably" of what was inferred.
 */
#ifndef TASKWHY_WORDS_H
#define TASKWHY_WORDS_H

#include "findings/graph/disks.h"
#include "findings/graph/evictors.h"
#include "findings/roots/chain.h"

#define MODULE_ADVICE "have root load the module. This tells how."
#define MODULE_COMMAND "taskwhy doctor"

/* What follows a count of calls: " in the 2.0 s for which calls were timed", or "". */
#define TIMED_PART_SIZE 64
#define timed_part(window) format_timed_part((char [TIMED_PART_SIZE]) { 0 }, window)
char *format_timed_part(char *buffer, const struct window *window);

/* Each gives a new finding its summary, evidence, advice, chain and culprit. */
void say_cpu_loss(struct inquiry *inquiry, struct finding *finding,
		  const struct loss *loss);
void say_wait_loss(struct inquiry *inquiry, struct finding *finding,
		   const struct loss *loss, const struct chain *chain);
void say_nfs_loss(struct inquiry *inquiry, struct finding *finding,
		  const struct loss *loss, const struct lengths *lengths);

/* row.c: what the table says of a loss. */
/* Ends the summary with the row's words, and cites what the row asks for. */
void say_row(struct inquiry *inquiry, struct finding *finding, const struct loss *loss);
/* Whether those words name the call themselves, and so follow a "because". */
bool is_clause(const struct loss *loss);
void say_row_advice(struct inquiry *inquiry, struct finding *finding,
		    const struct loss *loss);
/* The first mount that the loss's slices tell, or &no_mount. */
const struct mount *loss_mount(struct graph *graph, const struct loss *loss);
/* Adds to @root that @holder, while at it, had the kernel's lock that @loss waited for. */
void say_held_lock(struct inquiry *inquiry, struct finding *root, const struct loss *loss,
		   const char *holder);
/* Whether @text can be pasted into a shell as one word. */
bool is_plain_word(const char *text);

/* chain.c */
/* Lines of evidence on each link and on where the trail ends, and the fields. */
void say_chain(struct inquiry *inquiry, struct finding *finding, const struct chain *chain);
/* "busy on a CPU", "waiting for a disk". @activity may be NULL. */
const char *activity_words(const struct loss *activity);
/* A line of evidence on it. @thread is the one that did it, or NULL. */
void say_doing(struct inquiry *inquiry, struct finding *finding, const struct loss *activity,
	       const struct thread *thread);
/* Adds "db (12), which was waiting for DNS" to the summary. */
void say_chain_summary(struct finding *finding, const struct chain *chain);
/* Sends the reader to the root. False if the chain has none but the victim. */
bool say_chain_advice(struct inquiry *inquiry, struct finding *finding,
		      const struct chain *chain);
/* Tells that @loss leads to @root through the links of @chain up to @last. */
void say_further_victim(struct inquiry *inquiry, struct finding *root,
			const struct loss *loss, const struct chain *chain, size_t last);
/* Adds to the finding on the reads of @heavy that @light queued behind them. */
void say_crowded_disk(struct inquiry *inquiry, struct finding *finding,
		      const struct loss *heavy, const struct loss *light);

/* disk_user.c */
/* Blames the culprit of @users. Its advice replaces the finding's. */
void say_disk_culprit(struct inquiry *inquiry, struct finding *finding,
		      const struct disk_users *users);
/* A line of evidence for each other rival that is worth a word. */
void say_disk_rivals(struct finding *finding, const struct disk_users *users);

/* disk_time.c */
/* Evidence on the layers and the queue of the disk of @mount. */
void say_disk_time(struct finding *finding, const struct window *window,
		   const struct mount *mount);
/* Whether the disk's own figures leave most of the loss unexplained. */
bool waited_above_disk(struct graph *graph, const struct loss *loss);
/* Each says so. If nothing else explains the wait, the second rewrites the advice. */
void say_quick_disk(struct graph *graph, struct finding *finding, const struct loss *loss);
void say_above_disk(struct graph *graph, struct finding *finding, const struct loss *loss);

/* evictor.c */
/* Blames @evictor's process, and adds the advice. Unless @evicted, the loss is reclaim. */
void say_evictor(struct finding *finding, const struct window *window,
		 const struct evictor *evictor, bool evicted);
/* For a loss that is reclaim, or pages that came back: the limit, and who else takes memory. */
void say_memory_rival(struct inquiry *inquiry, struct finding *finding, const struct loss *loss);

/* udp_port.c: for a row that shows a port. */
void say_crowded_port(struct finding *finding, const struct window *window,
		      const struct loss *loss);

/* servant.c */
/* If @duty is a kernel thread's work for a task, names that task. */
void say_patron(struct inquiry *inquiry, struct finding *finding, const struct loss *duty);
/* Tells that @servant, which held the CPU too, works for the finding's culprit; and advises. */
void say_culprits_servant(struct inquiry *inquiry, struct finding *finding,
			  const struct process *servant);
/* If waits for a disk were for a kernel thread at its limit, says so and rewrites the advice. */
bool say_busy_servant(struct inquiry *inquiry, struct finding *finding, const struct loss *loss);

/* servers.c */
void say_relay(struct finding *finding, const struct link *link);
/* For a chain whose root is a proxy: the server behind that, and the advice. */
struct party *party_behind(const struct chain *chain);
void say_relay_advice(struct inquiry *inquiry, struct finding *finding, const struct chain *chain);
/* For a chain with a heavy client: its evidence and fields, its name, the advice. */
void say_heavy_client(struct finding *finding, const struct chain *chain);
struct party *party_of_client(const struct client *client);
void say_heavy_client_advice(struct finding *finding, const struct chain *chain);
/* For the @end of a trail that owes a reply. The last returns the advice. */
struct party *party_of_debtor(const struct link *end);
void say_debtors_sleep(struct inquiry *inquiry, struct finding *finding, const struct link *end);
const char *say_debt(struct finding *finding, const struct link *end);

/* mutex.c */
/* Follows the holders from @waiter on. Returns the advice, or NULL if none is known. */
const char *say_mutex_holder(struct finding *finding, const struct stall *waiter);
/* A line of evidence, if one thread has all of @loss and others sleep until it wakes them. */
void say_threads_behind(struct finding *finding, const struct window *window,
			const struct loss *loss);

/* site.c: where waits took place. */
/* One call on one target, or on the files of one mount. */
slice_key by_site;
const struct mount *slice_mount(struct graph *graph, const struct slice *slice);
/* "UDP 10.0.0.1:53", "/var/log/messages", "files in /home/ann", or ""; to free. */
char *site_target(struct graph *graph, const struct loss *site);
/* "waited 5.0 s, twice, in poll on UDP 10.0.0.1:53, and timed out"; to free. */
char *wait_words(struct graph *graph, const struct loss *loss);
/* Lines of evidence: the waits' lengths; their stack; their lesser sites. */
void say_lengths(struct finding *finding, const struct window *window,
		 const struct loss *loss);
void say_stack(struct finding *finding, const struct loss *loss);
void say_other_sites(struct finding *finding, struct graph *graph, const struct loss *loss);
/* "read", "page faults", "the kernel" */
const char *call_words(const char *call);

/* profile.c: what the samples of a loss say. */
void say_main_function(struct finding *finding, const struct loss *loss);
void say_profile(struct finding *finding, const struct loss *loss);

/* targets.c: what the sampled calls of a loss worked on. */
/* "/etc/hosts" or "files under /opt/lib" if that is most of it, or ""; to free. */
char *main_target(const struct loss *loss);
void say_targets(struct finding *finding, const struct loss *loss);

/* host.c: the node. */
/* A setting from the table "facts", and the file that holds it; "" if none. */
const char *host_fact(const struct window *window, const char *name);
const char *host_fact_path(const struct window *window, const char *name);
/* A column of "placement", from the first thread of @pid that it has. */
const char *host_placement(const struct window *window, int pid, const char *column);
void say_settings(struct finding *finding, const struct window *window, const char *names);
void say_counters(struct finding *finding, const struct window *window, const char *patterns);
void say_memory(struct finding *finding, const struct window *window);
void say_sockets(struct finding *finding, const struct window *window);
/* Returns the disk's name: that of @mount, or else the busiest; "" if none. */
const char *say_disk(struct finding *finding, const struct window *window,
		     const struct mount *mount);

#endif
