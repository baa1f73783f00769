package org.skybridge.dds.context;

import java.util.ArrayList;
import java.util.List;
import org.skybridge.api.Handle;
import org.skybridge.api.link.LinkContext;
import org.skybridge.api.loop.Task;

/** Runs many items from one task of the loop. What they send then shares datagrams, and an idle item costs nothing. */
public final class BatchedTask implements Handle {
    public static final long NEVER = Long.MAX_VALUE;

    /** An item belongs to one batched task only. */
    public abstract static class Item {
        private boolean listed;

        /** May be called before it is due. Returns when it is next due; {@link #NEVER} removes it from the task. */
        protected abstract long runIfDue(long nowNs);
    }

    private final LinkContext link;
    private final Task task;
    private final long periodNs;
    private final List<Item> items = new ArrayList<>();

    /** An item that stays listed runs at most once in a period. With a period of 0, it runs at the end of the turn. */
    BatchedTask(LinkContext link, String name, long periodNs) {
        this.link = link;
        this.periodNs = periodNs;
        this.task = link.task(name, this::run);
    }

    /** For the end of the period. */
    public void add(Item item) {
        if (periodNs > 0) {
            add(item, link.nowNs() + periodNs);
        } else if (!item.listed) {
            list(item);
            task.soon();
        }
    }

    public void add(Item item, long dueNs) {
        if (!item.listed) {
            list(item);
        }
        task.by(dueNs);
    }

    private void list(Item item) {
        item.listed = true;
        items.add(item);
    }

    /** Runs the items now, and not when they are due. */
    public void run() {
        int kept = 0;
        long soonestNs = NEVER;
        for (int i = 0; i < items.size(); i++) {
            Item item = items.get(i);
            long dueNs = item.runIfDue(link.nowNs());
            item.listed = dueNs != NEVER;
            if (item.listed) {
                items.set(kept++, item);
                soonestNs = Math.min(soonestNs, dueNs);
            }
        }
        while (items.size() > kept) {
            items.remove(items.size() - 1);
        }
        if (kept > 0) {
            task.by(Math.max(soonestNs, link.nowNs() + periodNs));
        }
    }

    @Override
    public void close() {
        task.close();
    }
}
