/**
 * What both roles do with a sample: {@link org.skybridge.xrce.sample.InletWriter} passes one on to the router, and
 * {@link org.skybridge.xrce.sample.SizeGuard} checks one that is to be sent.
 */
@NullMarked
package org.skybridge.xrce.sample;

import org.jspecify.annotations.NullMarked;
