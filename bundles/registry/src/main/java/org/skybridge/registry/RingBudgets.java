package org.skybridge.registry;

import java.util.HashMap;
import java.util.Map;
import org.skybridge.api.loop.Buffers;
import org.skybridge.api.registry.TopicId;
import org.skybridge.internal.support.BudgetShare;

/** One share of the budget for all the rings of a device or a network, while it has nodes. Under the registry's lock. */
final class RingBudgets {
    private static final class Owner {
        final BudgetShare share;
        int nodes;

        Owner(Buffers budget) {
            share = new BudgetShare(budget);
        }
    }

    private final Buffers budget;
    private final Map<String, Owner> owners = new HashMap<>();

    RingBudgets(Buffers budget) {
        this.budget = budget;
    }

    BudgetShare join(TopicId node) {
        Owner owner = owners.computeIfAbsent(ownerOf(node), unused -> new Owner(budget));
        owner.nodes++;
        return owner.share;
    }

    void leave(TopicId node) {
        owners.computeIfPresent(ownerOf(node), (name, owner) -> --owner.nodes == 0 ? null : owner);
    }

    private static String ownerOf(TopicId node) {
        return node.link() + "/" + node.device();
    }
}
