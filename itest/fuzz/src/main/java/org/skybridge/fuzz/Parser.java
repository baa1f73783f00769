package org.skybridge.fuzz;

import java.util.Locale;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.skybridge.api.RefusedException;
import org.skybridge.internal.text.Words;
import org.skybridge.record.McapTarget;
import org.skybridge.types.CdrTarget;
import org.skybridge.types.DefinitionTarget;

/** The targets, each with the packages whose coverage guides it. */
enum Parser {
    FRAMINGS(FramingTarget::new, "frame"),
    XRCE(ProtocolTarget::xrce, "xrce", "link", "router"),
    ZENOH(ProtocolTarget::zenoh, "zenoh"),
    RTPS(ProtocolTarget::rtps, "dds"),
    MAVLINK(MavlinkTarget::new, "frame", "mavlink", "internal.mavlink"),
    KEYS(KeyTarget::new, "zenoh.codec"),
    MSG(DefinitionTarget::new, "types"),
    CDR(CdrTarget::new, "types"),
    SESSIONS(SessionTarget::new, "xrce", "link"),
    MCAP(McapTarget::new, "record");

    @SuppressWarnings("ImmutableEnumChecker") // A method reference, with no state.
    private final Supplier<Target> maker;

    private final String packages;

    Parser(Supplier<Target> maker, String... packages) {
        this.maker = maker;
        this.packages =
                Stream.of(packages).map(name -> "org.skybridge." + name + ".**").collect(Collectors.joining(":"));
    }

    static Parser named(String word) {
        return Stream.of(values())
                .filter(parser -> parser.word().equals(word))
                .findFirst()
                .orElseThrow(() -> new RefusedException(Words.unknown(
                        "target", word, Stream.of(values()).map(Parser::word).toList())));
    }

    String word() {
        return name().toLowerCase(Locale.ROOT);
    }

    Target target() {
        return maker.get();
    }

    String packages() {
        return packages;
    }
}
