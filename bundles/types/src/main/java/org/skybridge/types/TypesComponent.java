package org.skybridge.types;

import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Deactivate;
import org.osgi.service.component.annotations.Reference;
import org.skybridge.api.types.MessageType;
import org.skybridge.api.types.Types;
import org.skybridge.internal.core.Handover;

/** Offers the library, and carries its definitions over an update of this bundle. */
@Component(immediate = true)
public final class TypesComponent implements Types {
    private final Handover handover;
    private final TypeLibrary library;

    @Activate
    public TypesComponent(@Reference Handover handover) {
        this.handover = handover;
        this.library = TypeLibrary.collect(TypeLibrary.prefixPathOfProcess(), handover);
    }

    @Deactivate
    void deactivate() {
        library.leave(handover);
    }

    @Override
    public List<String> load(List<Path> folders) {
        return library.load(folders);
    }

    @Override
    public @Nullable MessageType find(String name) {
        return library.find(name);
    }

    @Override
    public List<MessageType> all() {
        return library.all();
    }
}
