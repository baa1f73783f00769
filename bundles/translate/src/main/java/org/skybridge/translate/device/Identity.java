package org.skybridge.translate.device;

import java.util.List;
import org.jspecify.annotations.Nullable;
import org.skybridge.internal.types.Layout;

/**
 * What is known of the layout of one end of a route.
 *
 * @param layouts what the certainty speaks of
 * @param evidence for {@link Certainty#OTHER}, what shows it
 * @param pending whether more will be known in a moment
 */
public record Identity(Certainty certainty, List<Layout> layouts, String evidence, boolean pending) {
    /** How much is known. */
    public enum Certainty {
        /** The one layout, by the peer's hash or by its link's {@code types}. */
        KNOWN,

        /** The nodes' layout, since nothing speaks against it. */
        ASSUMED,

        /** One of several. */
        AMBIGUOUS,

        /** None of these, which are all that have its version. */
        OTHER
    }

    public static Identity of(Certainty certainty, List<Layout> layouts) {
        return new Identity(certainty, layouts, "", false);
    }

    /** Without a hash: the one layout that its link's own folders leave, or else the first of the nodes'. */
    public static Identity among(List<Layout> ofLink, List<Layout> ofNodes, Identity otherwise) {
        if (!ofLink.isEmpty()) {
            return of(ofLink.size() == 1 ? Certainty.KNOWN : Certainty.AMBIGUOUS, ofLink);
        }
        return ofNodes.isEmpty() ? otherwise : of(Certainty.ASSUMED, ofNodes.subList(0, 1));
    }

    public static Identity other(List<Layout> layouts, String evidence) {
        return new Identity(Certainty.OTHER, layouts, evidence, false);
    }

    public @Nullable Layout layout() {
        return certainty == Certainty.KNOWN || certainty == Certainty.ASSUMED ? layouts.get(0) : null;
    }
}
