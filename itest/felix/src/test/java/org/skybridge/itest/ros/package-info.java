/**
 * Real ROS 2 tools against real firmware, through the built distribution. Start at {@link
 * org.skybridge.itest.ros.Scenario}.
 */
package org.skybridge.itest.ros;
