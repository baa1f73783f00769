/**
 * The protocols {@code zenoh-router} and {@code zenoh-client}, and what differs between the two roles: accepting or
 * dialling sessions, and gossip. Start at {@code ZenohEngine}, which joins the packages below.
 *
 * <p>Each package imports only those after it in this list: {@code ros}, {@code fleet}, {@code mapping}, {@code routing}, {@code
 * tables}, {@code session}, {@code codec}, {@code support}.
 */
@NullMarked
package org.skybridge.zenoh;

import org.jspecify.annotations.NullMarked;
