package org.skybridge.types;

import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Deactivate;
import org.osgi.service.component.annotations.Reference;
import org.skybridge.api.types.Types;
import org.skybridge.internal.core.Handover;
import org.skybridge.internal.types.TypeStore;

/** Offers the library, and carries its definitions over an update of this bundle. */
@Component(
        immediate = true,
        service = {Types.class, TypeStore.class})
public final class TypesComponent extends TypeLibrary {
    private final Handover handover;

    @Activate
    public TypesComponent(@Reference Handover handover) {
        super(prefixPathOfProcess(), handover);
        this.handover = handover;
    }

    @Deactivate
    void deactivate() {
        leave(handover);
    }
}
