package org.skybridge.api.call;

import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.topic.HashMatch;
import org.skybridge.api.topic.RosNames;

/**
 * A service in the neutral form in which it crosses protocols.
 *
 * @param name a ROS name such as {@code /fmu/vehicle_command}, or another name with no leading slash
 * @param type such as {@code px4_msgs/srv/VehicleCommand}
 */
public record Service(int domain, String name, String type, Hashes hashes) {
    /** The {@code RIHS01_} hashes of the service's type and of its two messages; each is empty if unknown. */
    public record Hashes(String service, String request, String reply, HashMatch match) {
        public static final Hashes UNKNOWN = new Hashes("", "", "");

        public Hashes(String service, String request, String reply) {
            this(service, request, reply, HashMatch.DEFAULT);
        }
    }

    private static final Pattern REQUEST_TOPIC = Pattern.compile("rq(/.+)Request");
    private static final Pattern REQUEST_TYPE = Pattern.compile("(\\w+/\\w+/\\w+)_Request");

    public Service(int domain, String name, String type) {
        this(domain, name, type, Hashes.UNKNOWN);
    }

    /**
     * The service that has this DDS request topic and type, such as {@code rq/a/sRequest} and
     * {@code pkg::srv::dds_::S_Request_}. Null unless both are spelt as ROS 2 spells them.
     */
    public static @Nullable Service fromDds(int domain, String requestTopic, String requestType) {
        Matcher name = REQUEST_TOPIC.matcher(requestTopic);
        Matcher type = REQUEST_TYPE.matcher(RosNames.typeFromDds(requestType));
        return name.matches() && type.matches() ? new Service(domain, name.group(1), type.group(1)) : null;
    }

    /** How long a reply is waited for. An action's result comes only when its goal is reached. */
    public long replyTimeoutNs() {
        return name.endsWith("/_action/get_result") ? TimeUnit.DAYS.toNanos(1) : TimeUnit.MINUTES.toNanos(1);
    }

    public String ddsRequestTopic() {
        return "rq" + name + "Request";
    }

    public String ddsReplyTopic() {
        return "rr" + name + "Reply";
    }

    public String requestType() {
        return type + "_Request";
    }

    public String replyType() {
        return type + "_Response";
    }
}
