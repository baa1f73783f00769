package org.skybridge.types;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Deactivate;
import org.osgi.service.component.annotations.Reference;
import org.skybridge.api.registry.TopicId;
import org.skybridge.api.types.MessageType;
import org.skybridge.api.types.Types;
import org.skybridge.internal.core.Handover;
import org.skybridge.internal.types.Layout;
import org.skybridge.internal.types.Library;
import org.skybridge.internal.types.TypeStore;

/** Offers the library, and carries its definitions over an update of this bundle. */
@Component(
        immediate = true,
        service = {Types.class, TypeStore.class})
public final class TypesComponent implements TypeStore {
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
    public List<String> load(List<Path> folders, Map<String, List<Path>> byLink) {
        return library.load(folders, byLink);
    }

    @Override
    public Library library() {
        return library.library();
    }

    @Override
    public void identify(TopicId node, @Nullable String hash) {
        library.identify(node, hash);
    }

    @Override
    public @Nullable MessageType layoutOf(TopicId node, String type, int bytes) {
        return library.layoutOf(node, type, bytes);
    }

    @Override
    public Layout parse(String name, String text) {
        return library.parse(name, text);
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
