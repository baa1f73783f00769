package org.skybridge.router;

import java.util.Locale;

/** Why a route dropped a sample, or why a call on it got no reply. */
enum Loss {
    QUEUE_FULL,
    RATE_LIMIT,
    TOO_OLD,
    BEFORE_SUBSCRIPTION,
    OTHER_GATEWAY,
    ROUTE_CLOSED,
    UNANSWERED;

    String reason() {
        return name().toLowerCase(Locale.ROOT);
    }
}
