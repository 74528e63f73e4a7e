// SPDX-License-Identifier: GPL-2.0
/*
 * TCP's own waiting. The sender has data and the receiver waits for it, but the
 * receive window, or the sender's buffer, lets too little be on its way at once.
 */
#include <stdlib.h>

#include "findings/roots/transport.h"
#include "findings/words/words.h"

enum brake {
	BRAKE_NONE,
	BRAKE_PROBE,		/* no segment fits, and a timer has to push the data */
	BRAKE_WINDOW,		/* one window goes in each round trip */
	BRAKE_SEND_BUFFER,
	NR_BRAKES
};

/* A row of the table "flows". */
struct flow {
	const struct process *sender, *receiver;	/* NULL on another node */
	const char *from, *to;
	bool sender_known, probing;
	uint64_t queued, segment, flight, cwnd, window;	/* in bytes; 0 if not known */
	uint64_t rtt_ns;
};

struct verdict {
	enum brake brake;
	bool inferred;
	struct flow flow;
};

static struct flow read_flow(const struct window *window, const struct table *flows, size_t row)
{
	uint64_t segment = table_u64(flows, row, "segment_bytes");
	uint64_t queued = table_u64(flows, row, "queued_bytes");

	return (struct flow){
		.sender = window_process(window, 0, table_u64(flows, row, "sender") & INT32_MAX),
		.receiver = window_process(window, 0, table_u64(flows, row, "receiver") & INT32_MAX),
		.from = table_text(flows, row, "from"),
		.to = table_text(flows, row, "to"),
		.sender_known = queued,
		.probing = table_u64(flows, row, "probing"),
		.queued = queued,
		.segment = segment,
		.flight = min_u64(table_u64(flows, row, "in_flight") * segment, queued),
		.cwnd = table_u64(flows, row, "cwnd") * segment,
		.window = table_u64(flows, row, "window_bytes"),
		.rtt_ns = table_u64(flows, row, "rtt_ns"),
	};
}

static bool is_sending(const struct loss *loss)
{
	return loss->largest->kind == WAIT_ROOM;
}

static bool is_wait_at(const struct slice *slice, const char *address)
{
	return slice->wait && wait_on(slice->wait, "tcp") && streq(slice->wait->target, address);
}

/* A window also closes on a reader that is slow. This one was asleep for lack of data. */
static bool receiver_keeps_up(struct graph *graph, const struct loss *loss, const struct flow *flow)
{
	const struct slice *slice;
	uint64_t ns = 0;

	if (!is_sending(loss))
		return true;
	if (!flow->receiver)
		return !flow->probing && wait_port(loss->largest->wait) < FIRST_CLIENT_PORT;
	vec_for_each(slice, &vertex_of(graph, flow->receiver)->slices)
		if (slice->kind != WAIT_ROOM &&
		    (is_wait_at(slice, flow->from) ||
		     (flow->receiver->nr_threads == 1 && starts_with(slice->call, "epoll"))))
			ns += slice->ns;
	return reaches(ns, NEARLY_ALL_PERCENT, min_u64(loss->ns, graph->window->ns));
}

/*
 * Of a sender on another node, only the pace shows: about a window in each round trip.
 * Bytes are counted only while calls are timed, so the pace must fit whether as much of
 * the wait as can be fell in that time, or as little.
 */
static bool reads_window_each_trip(const struct window *window, const struct loss *loss,
				   const struct flow *flow)
{
	struct call call = loss_call(loss, loss->largest->call);
	uint64_t untimed_ns = scale_u64(max_u64(loss->ns, window->ns), window->untimed_ns, window->ns);
	uint64_t most_ns = min_u64(loss->ns, sub_u64(max_u64(loss->ns, window->ns), untimed_ns));
	uint64_t least_ns = sub_u64(loss->ns, untimed_ns);

	return reaches(loss->ns, NEARLY_ALL_PERCENT, call.blocked_ns) && least_ns &&
	       reaches(call.bytes / (most_ns / flow->rtt_ns ?: 1), MOSTLY_PERCENT, flow->window) &&
	       call.bytes / (least_ns / flow->rtt_ns ?: 1) <= 2 * flow->window;
}

static enum brake brake_of(const struct window *window, const struct loss *loss,
			   const struct flow *flow)
{
	if (flow->probing)
		return BRAKE_PROBE;
	if (flow->rtt_ns < WINDOW_RTT_NS)
		return BRAKE_NONE;
	if (!flow->sender_known)
		return reads_window_each_trip(window, loss, flow) ? BRAKE_WINDOW : BRAKE_NONE;
	/* Congestion control would have let more go. */
	if (!flow->flight || flow->flight + 2 * flow->segment > flow->cwnd)
		return BRAKE_NONE;
	if (flow->queued < flow->flight + flow->segment)
		return is_sending(loss) ? BRAKE_SEND_BUFFER : BRAKE_NONE;
	if (flow->window ? reaches(flow->flight + flow->segment, MOSTLY_PERCENT, flow->window) :
			   flow->flight < SMALL_FLIGHT_BYTES)
		return BRAKE_WINDOW;
	return BRAKE_NONE;
}

static enum brake brake_at(struct graph *graph, const struct loss *loss, const struct point *point,
			   struct flow *flow)
{
	const struct table *flows = snapshot_table(point->facts, "flows");

	table_for_each(row, flows) {
		enum brake brake;

		if (!is_wait_at(loss->largest, table_text(flows, row, is_sending(loss) ? "to" : "from")))
			continue;
		*flow = read_flow(graph->window, flows, row);
		if ((is_sending(loss) ? flow->sender : flow->receiver) != loss->process)
			continue;
		brake = brake_of(graph->window, loss, flow);
		if (brake == BRAKE_SEND_BUFFER || (brake && receiver_keeps_up(graph, loss, flow)))
			return brake;
	}
	return BRAKE_NONE;
}

/* The node closed a window for about each wait, and each lasted as long as TCP's timer. */
static bool fits_closed_windows(const struct window *window, const struct loss *loss,
				const struct lengths *lengths)
{
	uint64_t closed = window_growth(window, "tcp", "zero_windows"), waits = loss->ns / RESEND_NS;

	return !is_sending(loss) && lengths->typical_ns >= RESEND_NS - TICK_SLACK_NS &&
	       lengths->typical_ns <= RESEND_NS + RESEND_NS / 8 && closed >= TRANSIT_WAITS &&
	       3 * closed >= waits && closed <= 2 * waits;
}

static struct verdict judge(struct graph *graph, const struct loss *loss)
{
	const struct vec *points = &graph->window->points;
	struct verdict verdict = { .brake = BRAKE_NONE };
	struct lengths lengths = lengths_of(loss);
	size_t seen[NR_BRAKES] = { 0 };
	const struct point *point;
	struct flow flow;

	vec_for_each(point, points) {
		enum brake brake = lengths.typical_ns < WINDOW_RTT_NS ? BRAKE_NONE :
				   brake_at(graph, loss, point, &flow);

		if (brake && reaches(++seen[brake], OBSERVED_PERCENT, points->count))
			verdict = (struct verdict){ brake, !flow.sender || !flow.receiver, flow };
	}
	if (!verdict.brake && fits_closed_windows(graph->window, loss, &lengths))
		verdict = (struct verdict){ BRAKE_PROBE, true, { .receiver = loss->process } };
	lengths_release(&lengths);
	return verdict;
}

static void say_flow(struct finding *finding, const struct window *window,
		     const struct verdict *verdict)
{
	const struct flow *flow = &verdict->flow;

	if (flow->queued)
		finding_evidence(finding, "%s had %s queued in the kernel, and %s of it on the way",
				 flow->sender ? process_label(flow->sender) : "the sender",
				 human_bytes(flow->queued), flow->flight ? human_bytes(flow->flight) : "none");
	if (verdict->brake == BRAKE_PROBE)
		finding_evidence(finding, "where no segment fits in the window, TCP sends only when a timer of 200 ms or more runs out");
	else
		finding_evidence(finding, "a round trip takes %s, so that allows about %s a second",
				 human_ns(flow->rtt_ns),
				 human_bytes(1e9 * (flow->flight ?: flow->window) / flow->rtt_ns));
	if (flow->window && verdict->brake != BRAKE_SEND_BUFFER)
		finding_evidence(finding, "the window was at most %s", human_bytes(flow->window));
	if (!flow->queued && verdict->brake == BRAKE_PROBE)
		finding_evidence(finding, "this node closed a receive window %s times",
				 human_count(window_growth(window, "tcp", "zero_windows")));
}

/* The other end's waits on the connection have the same cause. */
static void take_other_end(struct inquiry *inquiry, struct finding *finding,
			   const struct loss *loss, const struct flow *flow)
{
	const struct process *other = is_sending(loss) ? flow->receiver : flow->sender;
	struct slice *slice;

	if (!other)
		return;
	vec_for_each(slice, &vertex_of(inquiry->graph, other)->slices)
		if (!slice->finding && is_wait_at(slice, is_sending(loss) ? flow->from : flow->to))
			slice->finding = finding;
}

static void report(struct inquiry *inquiry, const struct loss *loss, const struct verdict *verdict)
{
	struct finding *finding = loss_finding(inquiry, "small-window", loss);
	bool sends = verdict->brake == BRAKE_SEND_BUFFER;
	const struct flow *flow = &verdict->flow;
	const struct process *owner = sends ? flow->sender : flow->receiver;
	struct party *culprit = owner ? party_of_process(owner, loss->ns) :
				party_new(PARTY_PEER, loss->ns, "%s", loss->largest->wait->target);
	char *words = wait_words(inquiry->graph, loss);

	finding_summary(finding, "%s %s: TCP itself held the data back, %sbecause the %s buffer of %s is too small%s",
			loss->label, words, verdict->inferred ? "probably " : "",
			sends ? "send" : "receive", culprit->name,
			verdict->brake == BRAKE_PROBE ? "" : " for the round trip");
	free(words);
	say_lengths(finding, inquiry->window, loss);
	say_flow(finding, inquiry->window, verdict);
	if (owner)
		say_settings(finding, inquiry->window, sends ? "net.ipv4.tcp_wmem" :
			     "net.ipv4.tcp_rmem net.ipv4.tcp_window_scaling");
	finding_advice(finding, "Have %s leave %s alone, so that the kernel sizes the buffer, or set it much larger. If it sets none, raise the last value of net.ipv4.%s on its node.",
		       owner ? owner->comm : "the receiver", sends ? "SO_SNDBUF" : "SO_RCVBUF",
		       sends ? "tcp_wmem" : "tcp_rmem");
	finding_root(finding, sends ? "room in the send buffer" : "the receive window", culprit);
	take_other_end(inquiry, finding, loss, flow);
}

/* Where both ends wait, the one that made the connection is the victim. */
static int clients_first(const void *a, const void *b)
{
	const struct loss *left = a, *right = b;

	return (wait_port(left->largest->wait) >= FIRST_CLIENT_PORT) -
	       (wait_port(right->largest->wait) >= FIRST_CLIENT_PORT) ?:
	       descending(left->ns, right->ns) ?: left->process->pid - right->process->pid;
}

void small_window_rule(struct inquiry *inquiry)
{
	struct vec losses = connection_losses(inquiry, OBSERVED_PERCENT);
	const struct loss *loss;

	vec_sort(&losses, clients_first);
	vec_for_each(loss, &losses) {
		struct verdict verdict;

		if (loss_i >= MAX_CHAINS || loss->largest->finding)
			continue;
		verdict = judge(inquiry->graph, loss);
		if (verdict.brake && (verdict.flow.queued || !peer_accounts_for(inquiry->graph, loss)))
			report(inquiry, loss, &verdict);
	}
	losses_release(&losses);
}
