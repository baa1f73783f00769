/**
 * Turns a command line, MicroXRCEAgent's included, into the settings of a gateway. {@code GatewayOptions} declares the
 * options, and {@code GatewayCommand} gives them their meaning.
 */
@NullMarked
package org.skybridge.launcher.options;

import org.jspecify.annotations.NullMarked;
