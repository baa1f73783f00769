package org.skybridge.router;

import java.util.ArrayList;
import java.util.List;
import org.skybridge.api.topic.Topic;

/** The findings about one writer or reader. Each revision makes its remarks anew, and those not repeated are cleared. */
final class Remarks {
    private record Remark(String code, String subject) {}

    private final RoutedDevice device;
    private List<Remark> standing = List.of();
    private final List<Remark> made = new ArrayList<>(0);

    Remarks(RoutedDevice device) {
        this.device = device;
    }

    /** Says nothing where a rule denies the topic, since that is the operator's wish. */
    void noRoute(String topic, RuleTable.Verdict verdict, String direction) {
        if (verdict.matches().isEmpty() && !verdict.denied()) {
            String link = device.side.name();
            raise(
                    "no_route",
                    topic,
                    "no route carries " + topic + " " + direction + " " + device.label(),
                    "Add a route with '" + direction + ": " + link + "' that matches it, or one with 'deny: true' if"
                            + " it is meant to stay.");
        }
    }

    void typeMismatch(Topic reader, Source source) {
        raise(
                "type_mismatch",
                reader.name(),
                device.label() + " reads " + reader.name() + " as " + reader.type() + ", but " + source.owner()
                        + " writes " + source.topic.type(),
                "Use one type on both sides, or route the two to different names.");
    }

    private void raise(String code, String topic, String problem, String advice) {
        Remark remark = new Remark(code, device.label() + " " + topic);
        made.add(remark);
        device.side.health.raise(code, remark.subject(), problem, advice);
    }

    void settle() {
        for (Remark remark : standing) {
            if (!made.contains(remark)) {
                device.side.health.clear(remark.code(), remark.subject());
            }
        }
        standing = List.copyOf(made);
        made.clear();
    }
}
