// SPDX-License-Identifier: GPL-2.0
/*
 * The whole node pays for timed calls. So they are timed only while a lease runs,
 * and a lease ends with its term or its file, whichever goes first. Users other
 * than root share one allowance of such time, which comes back slowly.
 */
#include <linux/mutex.h>
#include <linux/slab.h>
#include <linux/workqueue.h>

#include "core/mode.h"
#include "params.h"
#include "probes/probes.h"
#include "tables/budget.h"
#include "tables/files.h"
#include "tables/timing.h"

#define MAX_SECONDS 86400U

/* A second of the allowance comes back in so many without users' timing. */
#define REFILL 20

/* Switching visits every task, so each time costs this much of the allowance. */
#define SWITCH_COST HZ

/* With less than this part of the allowance left, a user gets no new lease. */
#define LEAST_PART 32

struct lease {
	struct list_head link;		/* empty unless it runs */
	unsigned long until;		/* jiffies */
	u32 uid;
	bool by_root;
};

static void review_when_due(struct work_struct *work);
static DECLARE_DELAYED_WORK(review_work, review_when_due);

/*
 * A switch waits for grace periods, and on RHEL 6 for module_mutex. There the shared
 * queue has one thread for each CPU, and all else on it would wait too.
 */
static struct workqueue_struct *queue;

static DEFINE_MUTEX(lock);		/* guards these, the leases, and the switch */
static LIST_HEAD(leases);
static unsigned long spent;		/* of the allowance, in jiffies times REFILL */
static unsigned long charged_at;	/* jiffies */
static bool users_pay;			/* calls are timed for them alone */

static unsigned long allowance(void)
{
	return (unsigned long)min(READ_ONCE(tw_params.user_timing), MAX_SECONDS) * HZ;
}

/* Bring the allowance up to date, and return what is left of it, in jiffies. */
static long charge_users(void)
{
	unsigned long now = jiffies, elapsed = now - charged_at;

	charged_at = now;
	if (users_pay)
		spent += elapsed * REFILL;
	else
		spent -= min(spent, elapsed);
	return allowance() - spent / REFILL;
}

/* End the leases that are due, switch the probes to suit, and set the next review. */
static int review(void)
{
	long left = charge_users(), next = LONG_MAX;
	struct lease *lease, *later;
	bool for_root = false;

	list_for_each_entry_safe(lease, later, &leases, link) {
		long term = lease->until - charged_at;

		if (term <= 0 || (!lease->by_root && left <= 0)) {
			list_del_init(&lease->link);
			continue;
		}
		for_root |= lease->by_root;
		next = min(next, term);
	}
	users_pay = !list_empty(&leases) && !for_root;
	if (users_pay && !tw_mode.timed) {
		spent += SWITCH_COST * REFILL;
		left = max(left - SWITCH_COST, 1L);
	}
	cancel_delayed_work(&review_work);
	if (!list_empty(&leases))
		queue_delayed_work(queue, &review_work, users_pay ? min(next, left) : next);
	return tw_syscall_probes_switch(!list_empty(&leases));
}

static void review_when_due(struct work_struct *work)
{
	mutex_lock(&lock);
	review();
	mutex_unlock(&lock);
}

static int set_term(struct lease *lease, u32 seconds)
{
	bool is_new = list_empty(&lease->link);
	int err;

	if (is_new && !seconds)
		return 0;
	if (is_new && !lease->by_root && charge_users() <= (long)allowance() / LEAST_PART)
		return -EDQUOT;
	lease->until = jiffies + (unsigned long)seconds * HZ;
	list_move(&lease->link, &leases);
	err = review();
	if (err) {
		list_del_init(&lease->link);
		review();
	}
	return err;
}

int tw_timing_open(struct file *file, const struct tw_access *access)
{
	struct lease *lease = kmalloc(sizeof(*lease), GFP_KERNEL);
	int err = lease ? tw_budget_charge(access->viewer.uid, TW_FILE_BYTES) : -ENOMEM;

	if (err) {
		kfree(lease);
		return err;
	}
	INIT_LIST_HEAD(&lease->link);
	lease->uid = access->viewer.uid;
	lease->by_root = access->all;
	file->private_data = lease;
	return 0;
}

/* It is empty, so that the whole folder can be copied or pasted. */
ssize_t tw_timing_read(struct file *file, char __user *buffer, size_t size,
		       loff_t *position)
{
	return 0;
}

ssize_t tw_timing_write(struct file *file, const char __user *buffer, size_t size,
			loff_t *position)
{
	char text[TW_REQUEST_SIZE];
	u32 seconds;
	int err;

	err = tw_request_copy(text, buffer, size) ?: tw_request_number(text, &seconds);
	if (err || seconds > MAX_SECONDS)
		return err ?: -EINVAL;
	if (tw_params.syscalls != TW_SYSCALLS_AUTO)
		return tw_params.syscalls == TW_SYSCALLS_ON ? size : -EOPNOTSUPP;
	if (mutex_lock_killable(&lock))
		return -EINTR;
	err = set_term(file->private_data, seconds);
	mutex_unlock(&lock);
	return err ?: size;
}

int tw_timing_release(struct inode *inode, struct file *file)
{
	struct lease *lease = file->private_data;

	mutex_lock(&lock);
	set_term(lease, 0);
	mutex_unlock(&lock);
	tw_budget_refund(lease->uid, TW_FILE_BYTES);
	kfree(lease);
	return 0;
}

int tw_timing_start(void)
{
	if (tw_params.syscalls != TW_SYSCALLS_AUTO)
		return 0;
	queue = create_singlethread_workqueue("taskwhy_timing");
	return queue ? 0 : -ENOMEM;
}

/* With no lease left, a review sets no other. */
void tw_timing_stop(void)
{
	if (!queue)
		return;
	cancel_delayed_work_sync(&review_work);
	destroy_workqueue(queue);
}
