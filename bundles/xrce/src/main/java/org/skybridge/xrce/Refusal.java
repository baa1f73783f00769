package org.skybridge.xrce;

/** Why a CREATE is refused: a status for the device, and a message for the operator. */
final class Refusal extends Exception {
    private static final long serialVersionUID = 1;

    final int status;

    Refusal(int status, String message) {
        super(message, null, false, false);
        this.status = status;
    }
}
