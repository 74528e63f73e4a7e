// SPDX-License-Identifier: GPL-2.0
#include "model/devices.h"
#include "render/describe.h"
#include "render/lists.h"
#include "util/map.h"
#include "util/units.h"

void id_cell(struct grid *grid, uint64_t id)
{
	if (id)
		grid_cell(grid, "%" PRIu64, id);
	else
		grid_cell(grid, "-");
}

void process_cells(struct grid *grid, const struct process *process, bool whose)
{
	struct strbuf name = STRBUF_INIT;

	describe_name(&name, process);
	if (whose)
		describe_whose(&name, process);
	id_cell(grid, process->pid);
	grid_cell(grid, "%s", strbuf_text(&name));
	strbuf_release(&name);
}

static const char *place_of(const struct process *process)
{
	if (*process->job)
		return process->job;
	return streq(process->cgroup, "/") ? "" : process->cgroup;
}

struct grid identities_grid(const struct vec *processes)
{
	struct grid grid = { .nr_columns = 0 };
	bool has_place = false, has_title = false;
	const struct process *process;

	vec_for_each(process, processes) {
		has_place |= *place_of(process) != '\0';
		has_title |= *process->title != '\0';
	}
	grid_number_column(&grid, "PID");
	grid_text_column(&grid, "WHO IS");
	grid_text_column(&grid, "OWNER");
	if (has_place)
		grid_text_column(&grid, "JOB OR CGROUP");
	if (has_title)
		grid_text_column(&grid, "TITLE");
	vec_for_each(process, processes) {
		if (process->kind == PROCESS_REST ||
		    (!process->uid && !*process->title && !*place_of(process)))
			continue;
		id_cell(&grid, process->pid);
		grid_cell(&grid, "%s", process->comm);
		if (*process->user)
			grid_cell(&grid, "%s", process->user);
		else
			grid_cell(&grid, "%u", process->uid);
		if (has_place)
			grid_cell(&grid, "%s", place_of(process));
		if (has_title)
			grid_cell(&grid, "%s", process->title);
	}
	return grid;
}

static const char *top_error(const struct usage *usage, const char *call)
{
	const struct call_error *error;

	vec_for_each(error, &usage->errors)
		if (streq(error->call, call))
			return error->name;
	return "";
}

static bool has_bytes(const struct usage *usage)
{
	const struct call *call;

	vec_for_each(call, &usage->calls)
		if (call->bytes)
			return true;
	return false;
}

static bool is_counted(const struct call *call)
{
	return call->count || call->cpu_ns > call->sampled_ns;
}

struct grid calls_grid(const struct usage *usage, size_t most)
{
	struct grid grid = { .nr_columns = 0 };
	bool with_bytes = has_bytes(usage);
	const struct call *call;

	grid_text_column(&grid, "SYSTEM CALL");
	grid_number_column(&grid, "COUNT");
	grid_number_column(&grid, "CPU");
	grid_number_column(&grid, "EACH");
	grid_number_column(&grid, "RUNQUEUE");
	grid_number_column(&grid, "BLOCKED");
	grid_number_column(&grid, "ERRORS");
	grid_text_column(&grid, "MOSTLY");
	if (with_bytes)
		grid_number_column(&grid, "SIZE");
	vec_for_each(call, &usage->calls) {
		if (call_i >= most || (most != SIZE_MAX && !call->cpu_ns))
			break;
		grid_cell(&grid, "%s", call->name);
		grid_cell(&grid, "%s", is_counted(call) ? human_count(call->count) : "-");
		grid_cell(&grid, "%s%s", sampled_mark(call->sampled_ns), human_ns(call->cpu_ns));
		grid_cell(&grid, "%s", is_counted(call) ? human_ns(call_ns_each(call)) : "-");
		grid_cell(&grid, "%s", human_ns(call->runqueue_ns));
		grid_cell(&grid, "%s", human_ns(call->blocked_ns));
		grid_cell(&grid, "%s", is_counted(call) ? human_count(call->errors) : "-");
		grid_cell(&grid, "%s", top_error(usage, call->name));
		if (with_bytes)
			grid_cell(&grid, "%s", call->bytes ? human_bytes(call_bytes_each(call)) : "");
	}
	return grid;
}

const char *culprit_name(const struct culprit *culprit)
{
	if (streq(culprit->kind, "idle"))
		return "(idle, waking up)";
	if (*culprit->comm)
		return culprit->comm;
	if (*culprit->kind)
		return "(hidden)";
	return streq(culprit->cause, "throttle") ? "(a quota)" : "(not known)";
}

/* One process, or a program's many, whatever the causes. */
struct holder {
	const struct culprit *largest;
	const struct process *process;
	uint32_t pid;		/* 0 unless all its rows agree */
	uint64_t count, wait_ns;
};

static int compare_holders(const void *a, const void *b)
{
	return descending(((const struct holder *)a)->wait_ns,
			  ((const struct holder *)b)->wait_ns);
}

static struct vec gather_holders(const struct window *window,
				 const struct usage *usage)
{
	struct vec holders = VEC_INIT;
	const struct culprit *culprit;
	struct map by_key = MAP_INIT;

	vec_for_each(culprit, &usage->culprits) {
		const struct process *process = window_culprit(window, culprit);
		uint64_t key = process ? (uintptr_t)process :
			hash_text(hash_text(0, culprit->comm), culprit->kind);
		struct holder *holder = map_get(&by_key, key);

		if (!holder) {
			holder = vec_push(&holders, xzalloc(sizeof(*holder)));
			holder->largest = culprit;
			holder->process = process;
			holder->pid = culprit->pid;
			map_put(&by_key, key, holder);
		}
		if (holder->pid != culprit->pid)
			holder->pid = 0;
		holder->count += culprit->count;
		holder->wait_ns += culprit->wait_ns;
	}
	map_release(&by_key);
	vec_sort(&holders, compare_holders);
	return holders;
}

static void put_holder(struct grid *grid, const struct holder *holder)
{
	const struct culprit *culprit = holder->largest;

	if (holder->process) {
		process_cells(grid, holder->process, true);
		return;
	}
	id_cell(grid, holder->pid);
	grid_cell(grid, "%s", culprit_name(culprit));
}

struct grid culprits_grid(const struct window *window, const struct usage *usage,
			  size_t most)
{
	uint64_t queued_ns = ledger_queued_ns(&usage->ledger);
	struct vec holders = gather_holders(window, usage);
	struct grid grid = { .nr_columns = 0 };
	const struct holder *holder;

	grid_number_column(&grid, "PID");
	grid_text_column(&grid, "CPU HELD BY");
	grid_number_column(&grid, "WAITED");
	grid_number_column(&grid, "SHARE");
	grid_number_column(&grid, "PREEMPTIONS");
	grid_text_column(&grid, "MAIN CAUSE");
	vec_for_each(holder, &holders) {
		if (holder_i >= most || !window->module)
			break;
		put_holder(&grid, holder);
		grid_cell(&grid, "%s", human_ns(holder->wait_ns));
		grid_cell(&grid, "%s", human_share(holder->wait_ns, queued_ns));
		grid_cell(&grid, "%s", human_count(holder->count));
		grid_cell(&grid, "%s", holder->largest->cause);
	}
	vec_free_all(&holders);
	return grid;
}

static int compare_io(const void *a, const void *b)
{
	const struct process *left = a, *right = b;

	return descending(io_bytes(&left->usage.io), io_bytes(&right->usage.io)) ?:
	       left->pid - right->pid ?: strcmp(left->comm, right->comm);
}

static void bytes_cells(struct grid *grid, const struct window *window, uint64_t bytes)
{
	grid_cell(grid, "%s", human_bytes(bytes));
	grid_cell(grid, "%s", human_bytes(scale_u64(bytes, NSEC_PER_SEC, window->ns)));
}

static bool is_volume(const struct window *window, const struct disk_requests *requests)
{
	return *disk_text(window, disk_find(window, requests->dev), "below");
}

/* The requests to the disk that it used most; a volume only if none is seen below it. */
static void requests_cells(struct grid *grid, const struct window *window,
			   const struct usage *usage)
{
	const struct disk_requests *requests, *most = NULL;
	uint64_t count = 0;

	vec_for_each(requests, &usage->requests)
		if (!most || (is_volume(window, most) - is_volume(window, requests) ?:
			      descending(most->count, requests->count)) > 0)
			most = requests;
	vec_for_each(requests, &usage->requests)
		count += streq(requests->dev, most->dev) ? requests->count : 0;
	grid_cell(grid, "%s", human_count(count));
	grid_cell(grid, "%s", most ? disk_name(window, most->dev) : "");
}

struct grid io_grid(const struct window *window, size_t most)
{
	struct grid grid = { .nr_columns = 0 };
	const struct process *process;
	bool has_requests = window->total.requests.count;
	struct vec users = VEC_INIT;

	grid_number_column(&grid, "PID");
	grid_text_column(&grid, "STORAGE USED BY");
	grid_number_column(&grid, "READ");
	grid_number_column(&grid, "READ/S");
	grid_number_column(&grid, "WRITTEN");
	grid_number_column(&grid, "WRITTEN/S");
	if (has_requests) {
		grid_number_column(&grid, "REQUESTS");
		grid_text_column(&grid, "TO");
	}
	vec_for_each(process, &window->processes)
		if (io_bytes(&process->usage.io) || process->usage.requests.count)
			vec_push(&users, process);
	vec_sort(&users, compare_io);
	vec_for_each(process, &users) {
		if (process_i >= most)
			break;
		process_cells(&grid, process, true);
		bytes_cells(&grid, window, process->usage.io.read_bytes);
		bytes_cells(&grid, window, io_written_bytes(&process->usage.io));
		if (has_requests)
			requests_cells(&grid, window, &process->usage);
	}
	vec_release(&users);
	return grid;
}
