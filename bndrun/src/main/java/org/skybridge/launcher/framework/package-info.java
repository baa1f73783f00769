/**
 * Felix and the bundles in it. {@code Container} installs and starts them, and {@code Deployer} applies the jars in
 * the deploy folder.
 */
@NullMarked
package org.skybridge.launcher.framework;

import org.jspecify.annotations.NullMarked;
