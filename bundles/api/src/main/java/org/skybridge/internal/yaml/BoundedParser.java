package org.skybridge.internal.yaml;

import org.snakeyaml.engine.v2.events.Event;
import org.snakeyaml.engine.v2.exceptions.ComposerException;
import org.snakeyaml.engine.v2.parser.Parser;

/** Ends a document before its node tree can exhaust the gateway's stack or heap. */
final class BoundedParser implements Parser {
    static final int MAX_NESTING = 16;
    static final int MAX_VALUES = 80_000;

    private final Parser events;
    private int nesting;
    private int values;

    BoundedParser(Parser events) {
        this.events = events;
    }

    @Override
    public Event next() {
        Event event = events.next();
        switch (event.getEventId()) {
            case MappingStart, SequenceStart -> {
                nesting++;
                values++;
            }
            case MappingEnd, SequenceEnd -> nesting--;
            default -> values++;
        }
        if (nesting > MAX_NESTING) {
            throw new ComposerException("nested more than " + MAX_NESTING + " deep", event.getStartMark());
        }
        if (values > MAX_VALUES) {
            throw new ComposerException("more than " + MAX_VALUES + " keys and values", event.getStartMark());
        }
        return event;
    }

    @Override
    public boolean hasNext() {
        return events.hasNext();
    }

    @Override
    public boolean checkEvent(Event.ID id) {
        return events.checkEvent(id);
    }

    @Override
    public Event peekEvent() {
        return events.peekEvent();
    }
}
