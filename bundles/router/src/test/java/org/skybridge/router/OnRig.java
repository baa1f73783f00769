package org.skybridge.router;

import org.junit.After;
import org.skybridge.internal.core.Router;

/** A test with a rig of its own, and the link {@code fc} for devices. */
public abstract class OnRig {
    final Rig rig = new Rig();
    final Router.Attachment fc = rig.link("fc");

    @After
    public void closeRig() {
        rig.close();
    }
}
