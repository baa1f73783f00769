/**
 * Felix and the bundles in it. {@code Container} installs, starts and updates them. {@code Distribution} decides which of
 * the shipped bundles run, and {@code Deployer} applies the jars in the deploy folder.
 */
@NullMarked
package org.skybridge.launcher.framework;

import org.jspecify.annotations.NullMarked;
