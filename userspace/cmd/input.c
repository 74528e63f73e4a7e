// SPDX-License-Identifier: GPL-2.0
#include "cmd/input.h"
#include "cmd/options.h"
#include "collect/service.h"

#define DEFAULT_DURATION_NS (5 * NSEC_PER_SEC)

bool input_option(struct input *input, int option)
{
	if (option == 'd')
		input->duration_ns = option_duration("-d", optarg);
	else if (option == OPTION_USER_STACKS)
		input->user_stacks = true;
	else if (option == OPTION_FROM)
		input->selection.from = optarg;
	else if (option == OPTION_TO)
		input->selection.to = optarg;
	else
		return scope_option(&input->selection.filter, option);
	return true;
}

char *const *input_recordings(struct input *input, char *const *named)
{
	static char *service[2];

	if (*named)
		return named;
	input->selection.latest = true;
	*service = *service ?: service_recording();
	if (!*service)
		die("no recording is named, and the service has made none; see 'taskwhy doctor'");
	return service;
}

struct window *input_window(struct input *input, char *const *recordings)
{
	struct selection *selection = &input->selection;
	struct window *window;
	struct error error;
	bool recorded = *recordings || input->recorded || selection->from || selection->to;

	if (recorded && input->duration_ns)
		die("-d is for a live node; choose a part of a recording with --from and --to");
	if (recorded)
		recordings = input_recordings(input, recordings);

	if (!*recordings)
		scope_check_live(&selection->filter);
	if (!*recordings && input->user_stacks)
		option_user_stacks(&selection->filter);
	if (*recordings)
		window = measure_recording(recordings, selection, &error);
	else
		window = measure_node(&selection->filter, input->duration_ns ?:
				      DEFAULT_DURATION_NS, input->light, &error);
	if (!window && input->name && !strstr(error.text, input->name))
		die("%s: %s", input->name, error.text);
	if (!window)
		die("%s", error.text);
	if (input->user_stacks && !window->user_stacks)
		complain("the recording has no user stacks; they are taken by 'taskwhy record --user-stacks'");
	return window;
}
