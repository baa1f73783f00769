package org.skybridge.link;

import java.util.Map;
import org.skybridge.link.context.LinkServices;
import org.skybridge.link.exchange.ReplaceableRouter;
import org.skybridge.link.store.SessionFolder;

/** What all of a gateway's links work with. */
record SharedParts(
        LinkServices services, ReplaceableRouter router, SessionFolder sessions, Map<String, String> environment) {}
