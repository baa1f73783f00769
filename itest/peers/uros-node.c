/*
 * A micro-ROS program for RosToolsIT. It talks to an agent at UDP 127.0.0.1:8888, and prints what it is told.
 *
 * The node /board has the parameter "gain", the service /add_two_ints, the action /fibonacci, a publisher of /count and a
 * subscription to /text. The node /idle has no endpoint.
 */
#include <example_interfaces/action/fibonacci.h>
#include <example_interfaces/srv/add_two_ints.h>
#include <rcl_interfaces/srv/set_parameters_atomically.h>
#include <rclc/executor.h>
#include <rclc/rclc.h>
#include <rclc_parameter/rclc_parameter.h>
#include <std_msgs/msg/int32.h>
#include <std_msgs/msg/string.h>
#include <stdio.h>
#include <stdlib.h>

#define MAX_ORDER 16
#define CHECK(call)                                \
  if ((call) != RCL_RET_OK) {                      \
    fprintf(stderr, "ERROR: %s failed\n", #call);  \
    exit(1);                                       \
  }

static rcl_publisher_t counter;
static rclc_action_goal_handle_t *goal;
static int32_t sequence[MAX_ORDER] = {0, 1};
static size_t length;

static void on_text(const void *text) {
  printf("text %s\n", ((const std_msgs__msg__String *)text)->data.data);
}

static void on_add(const void *in, void *out) {
  const example_interfaces__srv__AddTwoInts_Request *request = in;
  ((example_interfaces__srv__AddTwoInts_Response *)out)->sum = request->a + request->b;
}

static int32_t order_of(const rclc_action_goal_handle_t *handle) {
  return ((example_interfaces__action__Fibonacci_SendGoal_Request *)handle->ros_goal_request)->goal.order;
}

static rcl_ret_t on_goal(rclc_action_goal_handle_t *handle, void *context) {
  if (goal || order_of(handle) >= MAX_ORDER) {
    return RCL_RET_ACTION_GOAL_REJECTED;
  }
  goal = handle;
  length = 2;
  return RCL_RET_ACTION_GOAL_ACCEPTED;
}

static bool on_cancel(rclc_action_goal_handle_t *handle, void *context) {
  return false;
}

static void advance_goal(void) {
  if ((int32_t)length <= order_of(goal)) {
    sequence[length] = sequence[length - 1] + sequence[length - 2];
    length++;
    example_interfaces__action__Fibonacci_FeedbackMessage feedback = {.feedback.sequence = {sequence, length, MAX_ORDER}};
    CHECK(rclc_action_publish_feedback(goal, &feedback));
    return;
  }
  example_interfaces__action__Fibonacci_GetResult_Response result = {.result.sequence = {sequence, length, MAX_ORDER}};
  /* It fails until the client has asked for the result. */
  if (rclc_action_send_result(goal, GOAL_STATE_SUCCEEDED, &result) == RCL_RET_OK) {
    goal = NULL;
  }
}

static void on_tick(rcl_timer_t *timer, int64_t since) {
  static std_msgs__msg__Int32 count;
  count.data++;
  if (rcl_publish(&counter, &count, NULL) == RCL_RET_OK && goal) {
    advance_goal();
  }
}

int main(void) {
  setvbuf(stdout, NULL, _IOLBF, 0);
  rcl_allocator_t allocator = rcl_get_default_allocator();
  rclc_support_t support;
  rcl_node_t node, idle;
  CHECK(rclc_support_init(&support, 0, NULL, &allocator));
  CHECK(rclc_node_init_default(&node, "board", "", &support));
  CHECK(rclc_node_init_default(&idle, "idle", "", &support));

  rcl_subscription_t texts;
  rcl_service_t adder;
  rclc_action_server_t action;
  rclc_parameter_server_t parameters;
  rcl_timer_t timer;
  CHECK(rclc_publisher_init_default(&counter, &node, ROSIDL_GET_MSG_TYPE_SUPPORT(std_msgs, msg, Int32), "count"));
  CHECK(rclc_subscription_init_default(&texts, &node, ROSIDL_GET_MSG_TYPE_SUPPORT(std_msgs, msg, String), "text"));
  CHECK(rclc_service_init_default(&adder, &node, ROSIDL_GET_SRV_TYPE_SUPPORT(example_interfaces, srv, AddTwoInts), "add_two_ints"));
  CHECK(rclc_action_server_init_default(&action, &node, &support, ROSIDL_GET_ACTION_TYPE_SUPPORT(example_interfaces, Fibonacci), "fibonacci"));
  CHECK(rclc_parameter_server_init_default(&parameters, &node));
    /* From Iron on, "ros2 param" waits for this service too. Humble's rclc lacks it, and nobody calls it. */
  rcl_service_t atomically;
  CHECK(rclc_service_init_default(&atomically, &node, ROSIDL_GET_SRV_TYPE_SUPPORT(rcl_interfaces, srv, SetParametersAtomically), "board/set_parameters_atomically"));
  CHECK(rclc_add_parameter(&parameters, "gain", RCLC_PARAMETER_INT));
  CHECK(rclc_timer_init_default(&timer, &support, RCL_MS_TO_NS(100), on_tick));

  char characters[100];
  std_msgs__msg__String text = {.data = {characters, 0, sizeof characters}};
  example_interfaces__srv__AddTwoInts_Request request;
  example_interfaces__srv__AddTwoInts_Response reply;
  example_interfaces__action__Fibonacci_SendGoal_Request goals[2];
  rclc_executor_t executor = rclc_executor_get_zero_initialized_executor();
  CHECK(rclc_executor_init(&executor, &support.context, RCLC_EXECUTOR_PARAMETER_SERVER_HANDLES + 4, &allocator));
  CHECK(rclc_executor_add_subscription(&executor, &texts, &text, on_text, ON_NEW_DATA));
  CHECK(rclc_executor_add_service(&executor, &adder, &request, &reply, on_add));
  CHECK(rclc_executor_add_action_server(&executor, &action, 2, goals, sizeof goals[0], on_goal, on_cancel, NULL));
  CHECK(rclc_executor_add_parameter_server(&executor, &parameters, NULL));
  CHECK(rclc_executor_add_timer(&executor, &timer));
  puts("ready");
  return rclc_executor_spin(&executor);
}
