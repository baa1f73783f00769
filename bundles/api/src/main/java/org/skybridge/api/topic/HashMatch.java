package org.skybridge.api.topic;

/**
 * Which of a network's peers an endpoint serves, by the type hash that they announce. With it, several layouts share
 * one name and each peer meets only its own. ROS 2 Humble announces no hash.
 */
public enum HashMatch {
    /** Nobody has chosen: the router may fill in a hash, and the network matches as it always does. */
    DEFAULT,

    /** As {@link #DEFAULT}, but the endpoint's hash stays as it is, even if it is empty. */
    ANY,

    SAME_OR_NONE,
    SAME,
    NONE;

    /** An empty hash is none. */
    public boolean accepts(String own, String peers) {
        return switch (this) {
            case DEFAULT, ANY -> true;
            case SAME_OR_NONE -> peers.isEmpty() || peers.equals(own);
            case SAME -> peers.equals(own);
            case NONE -> peers.isEmpty();
        };
    }

    /** What tells an endpoint from others of its name and type. It is empty by default, where the hash may change. */
    public String chosen(String own) {
        return this == DEFAULT ? "" : name() + " " + own;
    }

    /** Whether it leaves some peers to other endpoints. */
    public boolean isSelective() {
        return this != DEFAULT && this != ANY;
    }
}
