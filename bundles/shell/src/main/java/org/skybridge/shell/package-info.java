/**
 * Serves Gogo on a Unix socket. Start at {@code ShellServer}, which gives each request a thread, then
 * {@code Interpreter}. It uses {@code commands}, which uses {@code format}.
 */
@NullMarked
package org.skybridge.shell;

import org.jspecify.annotations.NullMarked;
