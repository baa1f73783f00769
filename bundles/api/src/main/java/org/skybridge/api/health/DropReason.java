package org.skybridge.api.health;

import java.util.Locale;

/** Why a sample or call of a known topic was dropped, with the words that a finding about it uses. */
public enum DropReason {
    TOO_OLD(
            "they waited longer than max_age",
            "Check the link to the device and this host's load. If later commands are still safe, raise the route's"
                    + " max_age, or --max-age."),
    QUEUE_FULL(
            "they came faster than the link or the device took them",
            "Publish less often, use a faster link, or raise the reader's or the route's depth."),
    LINE_STOPPED(
            "the link stopped taking bytes until they were too old",
            "Check the cable, the flow control and the radio, and that the device still reads its port."),
    NOT_CDR("they are not in the form that the device's key calls for", "Publish the type that the key names."),
    NOT_SENT("the link could not send them", "Check the network or the cable. sky:links counts the link's own reason."),
    LOST_UPSTREAM(
            "they were lost between their publisher and the gateway",
            "Check the network and this host's load, or make both the publisher and the reader reliable."),
    UNREADABLE(
            "they were not plain CDR, or were larger than 8 MiB",
            "Publish with the data representation XCDR1, which is ROS 2's default, and in smaller messages."),
    SINK_FAULT("the code that sends them threw an exception", "This is a bug. The log and sky:loop show the place."),
    ROUTE_CLOSED("their route closed while they were queued", "Check why the device or the route went away."),
    EXPIRED_IN_STREAM(
            "the device did not get them within max_age, although they were sent",
            "Check the link for loss or fades, and that the device reads its input often enough."),
    SESSION_ENDED("the device's session ended before it had them", "Check why the device restarted or went away."),
    LOST_IN_RESTART("the gateway restarted before the device had them", "Send them again."),
    BIG_ENDIAN("they are big-endian, which the device would misread", "Publish them little-endian."),
    REPLY_NOT_READ("the device was not reading its replies", "Have the firmware read its requester before it calls."),
    REPLY_BACKLOG("too many replies were waiting for the device", "Check the link to the device."),
    NO_MEMORY("the session's share of memory was spent", "Send smaller samples, or give the gateway more memory."),
    NO_BUFFER("the gateway's buffer budget was spent", "Give the gateway more memory; sky:loop shows its use."),
    NO_REGISTRY("the registry bundle was not running", "Start the registry bundle."),
    NO_ROUTER("the router bundle was not running", "Start the router bundle."),
    NOT_CONVERTED(
            "a transform could not convert them",
            "See the findings and the log of the bundle that converts the topic."),
    UNANSWERED("the server did not answer", "Check that the server still runs."),
    BEFORE_SUBSCRIPTION("they came before the device subscribed", ""),
    RATE_LIMIT("the route's rate_limit kept a newer one", ""),
    SUPERSEDED("a newer one took their place while the link was behind", ""),
    OTHER_GATEWAY("another gateway carries them", "");

    private final String cause;
    private final String remedy;

    DropReason(String cause, String remedy) {
        this.cause = cause;
        this.remedy = remedy;
    }

    /** The name that {@link Health#drops} counts it under. */
    public String counter() {
        return name().toLowerCase(Locale.ROOT);
    }

    /** Completes "Samples were dropped because". */
    public String cause() {
        return cause;
    }

    public String remedy() {
        return remedy;
    }

    /** False where dropping is what the user or the device asked for, so that there is nothing to remedy. */
    public boolean isFault() {
        return !remedy.isEmpty();
    }
}
