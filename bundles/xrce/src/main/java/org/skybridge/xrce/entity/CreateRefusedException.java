package org.skybridge.xrce.entity;

/** Why a CREATE is refused: a status for the device, and a message for the operator. */
public final class CreateRefusedException extends Exception {
    private static final long serialVersionUID = 1;

    public final int status;

    public CreateRefusedException(int status, String message) {
        super(message, null, false, false);
        this.status = status;
    }
}
