#include "library/plan.h"

#include "library/contraction/run.h"
#include "library/error.h"
#include "library/sized.h"
#include "library/validate/device.h"
#include "library/validate/problem.h"

#include <stdlib.h>
#include <string.h>

static skgemm_status read_options(const skgemm_options *callers, const Target *target,
                                  const Room *room, Request *request) {
  skgemm_options given = {0};
  skgemm_status status =
      callers ? read_sized(SIZED_STRUCT("options", skgemm_options, grid), callers, &given)
              : SKGEMM_SUCCESS;
  // A lower limit on the handle counts when the plan runs.
  if (!given.workspace_limit)
    given.workspace_limit = max64(room->bytes, DEFAULT_WORKSPACE_BYTES);
  return status ? status : validate_options(&given, target, request);
}

skgemm_status plan_problem(const Planner *planner, const void *callers, skgemm_plan *created) {
  const Device *device = planner->device;
  const Target *target = device->target;
  struct skgemm_plan_data head = {.device = *device,
                                  .request = planner->request,
                                  .policy = planner->settings.policy,
                                  .lock = PTHREAD_MUTEX_INITIALIZER};
  skgemm_status status = read_problem(callers, &head.described);
  if (!status)
    status =
        settle_problem(&head.described, target, planner->settings.math_mode, &head.task.problem);
  if (!status)
    status = validate_bias_gradient(&head.described, &head.task.problem, &head.gradient);
  if (!status)
    status = resolve_options(&head.request, head.policy, &head.task.options);
  if (!status)
    status = launch_select(&head.task, device, planner->tuning, &head.selection, &head.launch);
  if (status)
    return status;
  size_t count = (size_t)target->solution_count;
  skgemm_plan plan = malloc(sizeof head + count * (sizeof(Candidate) + sizeof(KernelName)));
  if (!plan)
    return OUT_OF_HOST_MEMORY("a plan");
  *plan = head;
  *created = plan;
  return SKGEMM_SUCCESS;
}

// For one kind of description.
typedef skgemm_status MakePlan(const Planner *planner, const void *callers, skgemm_plan *plan);

static skgemm_status create_on_handle(skgemm_handle handle, MakePlan *make, const void *callers,
                                      const skgemm_options *options, skgemm_plan *plan) {
  if (!plan)
    return NULL_ARGUMENT("plan");
  *plan = NULL;
  if (!handle)
    return NULL_ARGUMENT("handle");
  Planner planner = {&handle->gpu->device, &handle->tuning, .settings = handle_settings(handle)};
  skgemm_status status =
      read_options(options, planner.device->target, &planner.settings.queue.room, &planner.request);
  return status ? status : make(&planner, callers, plan);
}

static skgemm_status create_for(const skgemm_device_info *device, MakePlan *make,
                                const void *callers, const skgemm_options *options,
                                skgemm_plan *plan) {
  if (!plan)
    return NULL_ARGUMENT("plan");
  *plan = NULL;
  skgemm_device_info given;
  Device checked;
  const Tuning none = {0};
  Planner planner = {&checked, .tuning = &none};
  skgemm_status status =
      read_sized(SIZED_STRUCT("device", skgemm_device_info, memory_gb_per_s), device, &given);
  if (!status)
    status = validate_device(&given, &checked);
  if (!status)
    status = read_options(options, checked.target, &(Room){0}, &planner.request);
  return status ? status : make(&planner, callers, plan);
}

skgemm_status skgemm_plan_create(skgemm_handle handle, const skgemm_problem *problem,
                                 const skgemm_options *options, skgemm_plan *plan) {
  return create_on_handle(handle, plan_problem, problem, options, plan);
}

skgemm_status skgemm_plan_create_for(const skgemm_device_info *device,
                                     const skgemm_problem *problem, const skgemm_options *options,
                                     skgemm_plan *plan) {
  return create_for(device, plan_problem, problem, options, plan);
}

skgemm_status skgemm_plan_create_contraction(skgemm_handle handle,
                                             const skgemm_contraction *contraction,
                                             const skgemm_options *options, skgemm_plan *plan) {
  return create_on_handle(handle, plan_contraction, contraction, options, plan);
}

skgemm_status skgemm_plan_create_contraction_for(const skgemm_device_info *device,
                                                 const skgemm_contraction *contraction,
                                                 const skgemm_options *options, skgemm_plan *plan) {
  return create_for(device, plan_contraction, contraction, options, plan);
}

skgemm_status skgemm_plan_destroy(skgemm_plan plan) {
  if (plan)
    free(plan->fold);
  free(plan);
  return SKGEMM_SUCCESS;
}

skgemm_status plan_options(skgemm_plan plan, const Settings *settings, Options *options) {
  Policy policy = plan->policy;
  *options = plan->task.options;
  return tighten_policy(&policy, settings->policy)
             ? resolve_options(&plan->request, policy, options)
             : SKGEMM_SUCCESS;
}

// A plan with all that one call adds to it.
typedef struct {
  skgemm_handle handle;
  skgemm_plan plan;
  const Queue *queue;
  const Operands *operands;
  Options options;
} Call;

// Runs the planned launch, unless the settings rule it out or an alpha of 0 leaves another problem.
static skgemm_status run_product(const Call *call) {
  skgemm_plan plan = call->plan;
  bool as_planned = plan->launch.workspace_bytes <= call->queue->room.bytes &&
                    (call->operands->work == WORK_PRODUCT || plan->task.problem.k == 0) &&
                    memcmp(&call->options, &plan->task.options, sizeof(Options)) == 0;
  if (!as_planned)
    return handle_run(call->handle, &plan->described, &(Task){plan->task.problem, call->options},
                      call->operands, call->queue);
  Launch launch = plan->launch;
  return handle_launch(call->handle, &plan->described, &plan->task, &launch, call->operands,
                       call->queue);
}

// An amax and a bias gradient are written even where the product leaves no work.
static skgemm_status run_and_sum(const Call *call, const skgemm_operands *given) {
  const BiasGradient *gradient = &call->plan->gradient;
  const Queue *queue = call->queue;
  Kernel *kernel = &queue->gpu->utilities[gradient->kernel];
  LineSumsArgs args = gradient->args;
  args.grid =
      (uint32_t)min64(args.bundles, most_groups(call->options.cu_budget, &queue->gpu->device));
  Context previous = 0;
  skgemm_status status =
      args.bundles ? bind_bias_gradient(&call->plan->described, given, &args) : SKGEMM_SUCCESS;
  if (!status)
    status = gpu_enter(queue->gpu, &previous);
  if (status)
    return status;
  if (args.bundles)
    status = gpu_load(queue->gpu, kernel);
  if (!status)
    status = call->operands->work == WORK_NONE ? enqueue_amax_reset(queue, call->operands)
                                               : run_product(call);
  if (!status && args.bundles)
    status = enqueue_kernel(queue, kernel, args.grid, 1, &args);
  gpu_leave(queue->gpu, previous);
  return status;
}

static skgemm_status run_checked(skgemm_handle handle, skgemm_plan plan, const Settings *settings,
                                 const skgemm_operands *given, const Operands *checked) {
  bool sums = plan->gradient.args.bundles || checked->terms[TERM_AMAX];
  if (!sums && checked->work == WORK_NONE)
    return SKGEMM_SUCCESS;
  Call call = {handle, plan, &settings->queue, .operands = checked};
  skgemm_status status = plan_options(plan, settings, &call.options);
  if (status)
    return status;
  return sums ? run_and_sum(&call, given) : run_product(&call);
}

skgemm_status skgemm_plan_run(skgemm_handle handle, skgemm_plan plan,
                              const skgemm_operands *operands) {
  if (!handle || !plan)
    return NULL_ARGUMENT(handle ? "plan" : "handle");
  if (plan->device.target != handle->gpu->device.target)
    return FAILURE(SKGEMM_BAD_ARGUMENT, "plan is for a %s, but the handle's GPU is a %s",
                   plan->device.target->name, handle->gpu->device.target->name);
  Settings settings = handle_settings(handle);
  skgemm_operands given;
  Operands checked;
  skgemm_status status = read_sized(SIZED_STRUCT("operands", skgemm_operands, c), operands, &given);
  if (!status && !plan->fold)
    status = validate_operands(&given, &plan->task.problem, settings.pointer_mode, &checked);
  if (status)
    return status;
  if (given.workspace || given.workspace_bytes)
    settings.queue.room = room_of(given.workspace, given.workspace_bytes);
  return plan->fold ? run_contraction(handle, plan, &given, &settings)
                    : run_checked(handle, plan, &settings, &given, &checked);
}
