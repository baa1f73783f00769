package org.skybridge.dds;

import java.util.ArrayList;
import java.util.List;
import org.skybridge.api.Handle;
import org.skybridge.api.link.LinkContext;
import org.skybridge.api.loop.Task;

/** Runs all that has work to do from one task, so that what they send shares datagrams and idle ones cost nothing. */
final class Agenda implements Handle {
    /** It is on one agenda only. */
    abstract static class Item {
        private boolean listed;

        /** Returns whether to stay on the agenda. */
        abstract boolean attend(long nowNs);
    }

    private final LinkContext link;
    private final Task task;
    private final long periodNs;
    private final List<Item> items = new ArrayList<>();

    /** With a period of 0, it runs at the end of the turn. */
    Agenda(LinkContext link, String name, long periodNs) {
        this.link = link;
        this.periodNs = periodNs;
        this.task = link.task(name, this::run);
    }

    void add(Item item) {
        if (!item.listed) {
            item.listed = true;
            items.add(item);
            schedule();
        }
    }

    private void schedule() {
        if (periodNs == 0) {
            task.soon();
        } else {
            task.by(link.nowNs() + periodNs);
        }
    }

    private void run() {
        int kept = 0;
        for (int i = 0; i < items.size(); i++) {
            Item item = items.get(i);
            item.listed = item.attend(link.nowNs());
            if (item.listed) {
                items.set(kept++, item);
            }
        }
        while (items.size() > kept) {
            items.remove(items.size() - 1);
        }
        if (kept > 0) {
            schedule();
        }
    }

    @Override
    public void close() {
        task.close();
    }
}
