/**
 * The {@code dds} protocol: the part of RTPS that ROS 2 uses. {@code DdsProtocol} reads a link's options, and {@code
 * DdsEngine} joins and leaves domains. All but {@code DdsProtocol} runs on the loop.
 *
 * <p>Each package imports only those after it: {@code ros}, {@code participant}, {@code discovery}, {@code writer} and
 * {@code reader}, {@code remote}, {@code transport}, {@code context}, {@code wire}.
 */
@NullMarked
package org.skybridge.dds;

import org.jspecify.annotations.NullMarked;
